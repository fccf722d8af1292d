"""The samples of a study's events, and whether they can all come from the stated rows."""

from collections import Counter

from .basics import Json, require, require_fields, rises
from .study import Claim, Study

GRID = 20_000


def sample_sizes(sample: Json) -> list[int]:
    """The number of rows or units. An AUC has two: the positive rows and the others."""
    if "bins" in sample:  # only for: gaffke, chernoff
        return [sum(times for _, times in sample["bins"])]
    return [sample["rows"]] if "rows" in sample else [sample["positives"], sample["negatives"]]


def sample_sum(sample: Json) -> tuple[int, int]:
    """The sum of the values, and the most that it could be."""
    if "bins" in sample:  # only for: gaffke, chernoff
        return sum(k * times for k, times in sample["bins"]), GRID * sample_sizes(sample)[0]
    if "points" in sample:  # only for: auc
        return sample["points"], 2 * sample["positives"] * sample["negatives"]
    return sample["hits"], sample["rows"]


def check_sample(sample: Json, theorem: str, place: str) -> None:
    counts, pairs = theorem.endswith("binomial"), theorem == "u-statistic"
    require_fields(sample, place, rows=counts, hits=counts, bins=not (counts or pairs))
    require_fields(sample, place, positives=pairs, negatives=pairs, points=pairs)
    if bins := sample.get("bins"):  # only for: gaffke, chernoff
        require(rises([-1, *(k for k, _ in bins), GRID + 1]), f"{place} has a wrong bin")
        require(all(times > 0 for _, times in bins), f"{place} has a count below 1")
    reached, most = sample_sum(sample)
    require(min(sample_sizes(sample)) >= 0 and 0 <= reached <= most, f"{place} is impossible")


def same_rows(one: Json, other: Json) -> bool:
    """Whether two events can be about the same values, each rounded toward its own side."""
    if one["side"] != other["side"] and "bins" in one["sample"]:  # only for: gaffke, chernoff
        down, up = (line["sample"] for line in sorted([one, other], key=lambda line: line["side"]))
        (low, most), (high, same) = sample_sum(down), sample_sum(up)
        return most == same and 0 <= high - low <= most // GRID
    return bool(one["sample"] == other["sample"])


def rows_allowed(claim: Claim, part: str | None, study: Study, evidence: Json) -> list[int]:
    """How many rows have a label that may count, for each of the sample's sizes."""
    rows, labels = int(evidence["rows"]), evidence.get("labels", {})
    positives = labels.get(study.positive, 0)
    by_sign: dict[str, int] = {"positive": positives, "negative": rows - positives}
    if claim.theorem == "u-statistic":  # only for: auc
        return [*by_sign.values()]
    if part is None:
        return [by_sign.get(claim.metric.rows, rows)]
    return [by_sign[part] if claim.by_sign else labels[part]]


def check_claim_samples(claim: Claim, study: Study, evidence: Json) -> None:
    units, fields = evidence["rows" if study.unit is None else "units"], claim.fields
    every_row = claim.metric.rows == "all" and claim.parts == [None]
    seen: dict[tuple[str | None, str | None], list[Json]] = {}
    sums = Counter[tuple[str | None, int]]()  # over the groups, by part and by kind of size
    for index, line in claim.lines.items():
        place, part = f"ledger[{index}].sample", line.get("part")
        check_sample(line["sample"], claim.theorem, place)
        sizes = sample_sizes(line["sample"])
        require(sum(sizes) <= units, f"{place} is larger than the evidence")
        require(sum(sizes) or not (claim.finds_groups and every_row), f"{place} cannot be empty")
        twins = seen.setdefault((line.get("group"), part), [])
        fits = all(same_rows(twin, line) for twin in twins)
        require(fits, f"{place} contradicts another event of its group and part")
        sums.update({} if twins else {(part, kind): size for kind, size in enumerate(sizes)})
        twins.append(line)
    whole = not fields.get("where") and "groups" not in fields
    by_label = claim.by_sign or "flagged" not in claim.metric.rows
    for (part, kind), size in sums.items():
        most = rows_allowed(claim, part, study, evidence)[kind]
        # Only listed groups may share a unit.
        most = most if "groups" in fields else min(most, units)
        exact = whole and (by_label if study.unit is None else every_row)
        fits = size == most if exact else size <= most
        require(fits, f"the samples from ledger[{min(claim.lines)}] on do not fit the evidence")


def check_samples(certificate: Json, study: Study, claims: list[Claim]) -> None:
    evidence, has_id = certificate["evidence"], "id" in certificate["study"]["columns"]
    rows, digests = evidence["rows"], evidence["digests"]
    labels = evidence.get("labels", {None: rows}).values()
    require(rows >= 1, "evidence.rows must be at least 1")
    require(sum(labels) == rows and min(labels) > 0, "the labels do not account for evidence.rows")
    require(1 <= evidence.get("units", 1) <= rows, "evidence.units does not fit evidence.rows")
    require(digests and digests == sorted(digests), "the digests must rise")
    if "confusion" in evidence:
        predicts = any(claim.metric.reads == "prediction" for claim in claims)
        rows_of = {label: row.values() for label, row in evidence["confusion"].items()}
        sums = {label: sum(row) for label, row in rows_of.items() if min(row, default=0) > 0}
        fits = predicts and len(sums) == len(rows_of) and sums == evidence.get("labels")
        require(fits, "evidence.confusion does not fit the claims and evidence.labels")
    is_read = {"labels": "labels" in evidence, "ids": has_id, "features": "features" in evidence}
    for key, read in is_read.items():
        fits = read or key not in evidence.get("fingerprints", {})
        require(fits, f"evidence.fingerprints.{key} is of something that the study does not read")
    for claim in claims:
        check_claim_samples(claim, study, evidence)

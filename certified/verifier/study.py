"""Whether a study is well formed, and has a theorem for every claim."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from .basics import Invalid, Json, json_digest, require, require_fields
from .cells import class_name, nearest
from .metrics import METRICS, Metric

SIDES = ["lower", "upper"]
SIGNS: list[str | None] = ["positive", "negative"]
MAX_FOUND_GROUPS = 1000


@dataclass(frozen=True)
class Study:
    """The study's columns with their defaults, and with the chosen candidate in its place."""

    label: str
    prediction: str
    score: str
    positive: str
    threshold: str | None
    cutoff: float | None  # the threshold, as the nearest binary64 number
    unit: str | None
    classes: list[str | None]  # those of `evidence.labels`
    options: Fraction


@dataclass(frozen=True)
class Claim:
    """A claim of the study, and what the format derives from it."""

    fields: Json
    metric: Metric
    theorem: str
    sides: list[str]
    groups: list[str | None]
    parts: list[str | None]
    by_sign: bool  # whether the parts are SIGNS, and not classes that may have those names
    low: Fraction  # of one model's value on a row
    width: Fraction
    lines: dict[int, Json]  # its events, by their place in the ledger

    @property
    def finds_groups(self) -> bool:
        return "by" in self.fields and "groups" not in self.fields

    @property
    def search(self) -> tuple[object, ...] | None:
        """What in the rows decides which groups or classes the claim is about, if anything does."""
        by = self.fields["by"] if self.finds_groups else None
        classes = self.fields["metric"] == "balanced-accuracy" and not self.by_sign
        where = frozenset((k, frozenset(v)) for k, v in self.fields.get("where", {}).items())
        return (where, by, classes) if by or classes else None


def require_names(names: Iterable[str], place: str) -> None:
    """Another spelling would match no row, though a reader would think that it does."""
    try:
        normal = all(class_name(name) == name for name in names)
    except ValueError:  # a number of thousands of digits
        normal = False
    require(normal, f"a class or group in {place} does not have its one name")


def chosen_price(certificate: Json) -> Fraction:
    """What δ is divided by for the choice of a candidate."""
    candidates = certificate["study"]["candidates"]
    by_score = "thresholds" in candidates
    require_fields(candidates, "study.candidates", predictions=not by_score)
    listed = candidates["thresholds" if by_score else "predictions"]
    distinct = set(map(Fraction, listed) if by_score else listed)
    require(len(distinct) == len(listed), "the candidates must be distinct")
    require(certificate["chosen"] in listed, "chosen is not one of the candidates")
    if "prior" not in candidates:
        return Fraction(len(listed))
    masses = list(map(Fraction, candidates["prior"]))
    require(len(masses) == len(listed), "the prior needs one mass for each candidate")
    require(min(masses) > 0 and sum(masses) <= 1, "the prior must be positive and sum to at most 1")
    return 1 / dict(zip(listed, masses, strict=True))[certificate["chosen"]]


def check_study(certificate: Json) -> Study:
    study, evidence = certificate["study"], certificate["evidence"]
    columns, selects = study["columns"], study["seen_by"] == "selection"
    require(json_digest(study) == certificate["study_digest"], "study_digest is not the study's")
    require(0 < Fraction(study["delta"]) < 1, "study.delta is outside (0, 1)")
    require(study["attempts"] >= 1, "study.attempts must be at least 1")
    require(study["claims"], "the study has no claim")
    require_fields(study, f"a study seen by {study['seen_by']}", candidates=selects)
    require_fields(certificate, "the certificate", chosen=selects)
    rivals = ("prediction" in columns) + ("threshold" in columns) + selects
    require(rivals <= 1, "the study may have only one of prediction, threshold and candidates")
    labelled = any(METRICS[claim["metric"]].labelled for claim in study["claims"])
    require_fields(evidence, "evidence", units="unit" in columns, labels=labelled)
    require("model" in certificate or "features" not in evidence, "evidence.features needs a model")
    options = Fraction(study["attempts"])
    if selects:  # only for: candidates
        options *= chosen_price(certificate)
        key = "threshold" if "thresholds" in study["candidates"] else "prediction"
        columns = columns | {key: certificate["chosen"]}
    label, prediction, score = (columns.get(key, key) for key in ("label", "prediction", "score"))
    positive, classes = columns.get("positive", "1"), sorted(evidence.get("labels", {}))
    require_names([positive], "study.columns")
    require_names(classes, "evidence.labels")
    threshold, unit = columns.get("threshold"), columns.get("unit")
    cutoff = None if threshold is None else nearest(Fraction(threshold))
    return Study(label, prediction, score, positive, threshold, cutoff, unit, classes, options)


def cost_classes(costs: Json) -> set[str]:
    return {*costs, *(prediction for row in costs.values() for prediction in row)}


def value_range(claim: Json, study: Study) -> tuple[Fraction, Fraction]:
    """The least value of a row, and the width of the range."""
    if "costs" in claim:  # only for: costs
        named = cost_classes(claim["costs"])
        require_names(named, "costs")
        one_other = study.threshold is None or len(named - {study.positive}) == 1
        require(one_other, "with a threshold, costs must name one class besides the positive one")
        costs = [Fraction(cost) for row in claim["costs"].values() for cost in row.values()]
        require(any(costs), "the costs are all 0")
        low = min(Fraction(0), *costs)
        return low, max(Fraction(0), *costs) - low
    if "range" in claim:  # only for: range
        low, high = map(Fraction, claim["range"])
        fits = high - low >= Fraction(1, 10**100) and max(-low, high) <= 10**100
        require(fits and max(-low, high) <= 10**4 * (high - low), "the range is outside the limits")
        return low, high - low
    return Fraction(0), Fraction(1)


def claim_groups(claim: Json, lines: Iterable[Json]) -> list[str | None]:
    if "by" in claim:  # only for: by
        found = sorted({line["group"] for line in lines if "group" in line})
        groups = claim.get("groups", found)
        require("groups" in claim or len(found) <= MAX_FOUND_GROUPS, "too many groups were found")
        require(len(set(groups)) == len(groups), "a group is repeated")
        require(len(groups) >= (2 if "gap" in claim else 1), "there are too few groups")
        require_names(groups, "the claim")
        return list(groups)
    require_fields(claim, "a claim without by", groups=False, gap=False)
    return [None]


def check_claim(claim: Json, study: Study, method: str, lines: dict[int, Json]) -> Claim:
    name, metric = claim["metric"], METRICS[claim["metric"]]
    sides = SIDES if claim["side"] == "both" else [claim["side"]]
    require("at_least" not in claim or "lower" in sides, "at_least needs the lower side")
    require("at_most" not in claim or "upper" in sides, "at_most needs the upper side")
    require(Fraction(claim["share"]) > 0, "share must be positive")
    require_fields(claim, name, column=name == "mean", range=name == "mean", costs=name == "cost")
    for names in claim.get("where", {}).values():  # only for: where
        require_names(names, "where")
    require(metric.paired or "versus" not in claim, f"{name} has no theorem with versus")
    require(name != "auc" or study.unit is None, "auc has no theorem with unit")
    if metric.any_class and study.threshold is not None:
        require(len(study.classes) <= 2, f"with a threshold, {name} allows at most two classes")
    parts: list[str | None] = [None]
    if "prevalence" in claim:  # only for: prevalence
        require(name in ("precision", "npv"), f"{name} allows no prevalence")
        require(0 < Fraction(claim["prevalence"]) < 1, "prevalence is outside (0, 1)")
        parts = SIGNS
    if name == "balanced-accuracy":  # only for: balanced-accuracy
        require(len(study.classes) >= 2, f"{name} needs at least two classes")
        require(study.unit is None or len(study.classes) == 2, f"{name} by unit needs two classes")
        parts = study.classes if study.unit is None else SIGNS
    counts = metric.hit is not None and "versus" not in claim and study.unit is None
    theorem = "u-statistic" if name == "auc" else "binomial" if counts else method
    groups, (low, width) = claim_groups(claim, lines.values()), value_range(claim, study)
    return Claim(claim, metric, theorem, sides, groups, parts, parts is SIGNS, low, width, lines)


def check_claims(certificate: Json, study: Study) -> list[Claim]:
    stated, ledger = certificate["study"], certificate["ledger"]
    owners = [0, *(line["claim"] for line in ledger), len(stated["claims"]) - 1]
    require(owners == sorted(owners), "the ledger must follow the study's claims")
    lines: dict[int, dict[int, Json]] = defaultdict(dict)
    for place, line in enumerate(ledger):
        lines[line["claim"]][place] = line
    claims = []
    for index, claim in enumerate(stated["claims"]):
        try:
            has_goal = "at_least" in claim or "at_most" in claim
            require(has_goal or stated["control"] == "all-bounds", "all-goals needs a goal")
            claims.append(check_claim(claim, study, stated.get("method", "gaffke"), lines[index]))
        except Invalid as error:
            raise Invalid(f"in study.claims[{index}], {error}") from None
    return claims

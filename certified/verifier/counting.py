"""The sample of each of a claim's events, counted from the rows."""

from collections import Counter, defaultdict
from fractions import Fraction
from typing import Any

from .basics import Invalid, Json
from .cells import nearest
from .metrics import COUNTED, Outcome
from .records import Record
from .samples import GRID
from .study import Claim, Study, cost_classes

STEPS = GRID * 2**17


def outcome(row: Record, study: Study, versus: str | None = None) -> Outcome:
    """What the certified model did or, with `versus`, the other."""
    positive = row.label == study.positive
    if versus or study.cutoff is None:
        named = row.names[versus or study.prediction]
        return Outcome(row.label, named, positive, named == study.positive, named == row.label)
    flagged = row.numbers[study.score] >= study.cutoff
    prediction = study.positive if flagged else None
    return Outcome(row.label, prediction, positive, flagged, flagged == positive)


class Tally:
    """The hits among one claim's rows, by group and part."""

    def __init__(self, claim: Claim, study: Study) -> None:
        self.claim, self.study = claim, study
        self.where = [(key, set(names)) for key, names in claim.fields.get("where", {}).items()]
        self.listed, self.found = set(claim.groups), set[str | None]()
        self.homes: dict[str, str | None] = {}  # only for: unit
        self.values = defaultdict[object, Counter[Any]](Counter)  # how many rows have each

    def add(self, row: Record) -> None:
        if not all(row.names[column] in names for column, names in self.where):
            return
        claim = self.claim
        group = row.names[claim.fields["by"]] if "by" in claim.fields else None
        if claim.finds_groups:
            self.found.add(group)
            if self.study.unit is not None:  # only for: unit
                unit = row.names[self.study.unit]
                if self.homes.setdefault(unit, group) != group:
                    raise Invalid(f"the unit {unit!r:.60} lies in two groups that were not listed")
        if group in self.listed:
            self.count(row, group)

    def part_of(self, o: Outcome) -> str | None:
        if self.claim.by_sign:  # only for: prevalence, unit
            return "positive" if o.positive else "negative"
        return o.label if self.claim.fields["metric"] == "balanced-accuracy" else None

    def counts(self, o: Outcome) -> bool:
        return self.claim.by_sign or COUNTED[self.claim.metric.rows](o)

    def is_hit(self, o: Outcome) -> bool:
        if "prevalence" in self.claim.fields:  # only for: prevalence
            return o.flagged == o.positive
        return bool(self.claim.metric.hit and self.claim.metric.hit(o))

    def count(self, row: Record, group: str | None) -> None:
        if self.counts(o := outcome(row, self.study)):
            self.values[group, self.part_of(o)][self.is_hit(o)] += 1

    def sample(self, line: Json) -> Json:
        values = self.values[line.get("group"), line.get("part")]
        return {"rows": values.total(), "hits": values[True]}


class RankTally(Tally):
    """The scores of the positive rows and of the others, for an AUC."""

    def count(self, row: Record, group: str | None) -> None:
        self.values[group][row.numbers[self.study.score], row.label == self.study.positive] += 1

    def sample(self, line: Json) -> Json:
        scores, positives, negatives, points = self.values[line.get("group")], 0, 0, 0
        for score in sorted({score for score, _ in scores}):
            points += scores[score, True] * (2 * negatives + scores[score, False])
            positives, negatives = positives + scores[score, True], negatives + scores[score, False]
        return {"positives": positives, "negatives": negatives, "points": points}


class StepTally(Tally):
    """The steps of each row or unit, for a mean."""

    def __init__(self, claim: Claim, study: Study) -> None:
        super().__init__(claim, study)
        costs = claim.fields.get("costs", {})
        self.range = [nearest(x) for x in (claim.low, claim.low + claim.width, claim.width)]
        self.zero = round(-claim.low / claim.width * STEPS)
        self.costs = {
            (label, prediction): round((Fraction(cost) - claim.low) / claim.width * STEPS)
            for label, row in costs.items()
            for prediction, cost in row.items()
        }
        self.other = min(cost_classes(costs) - {study.positive}, default=None)
        self.units = defaultdict[object, dict[str, tuple[int, int]]](dict)  # steps and weights

    def number_step(self, row: Record, column: str) -> int:
        x, (low, high, width) = row.numbers[column], self.range
        if not low <= x <= high:
            raise Invalid(f"{x} in {column!r:.60} is outside its range")
        d = x - (row.label == self.study.positive)
        scaled = d * d if self.claim.fields["metric"] == "brier" else (x - low) / width
        return min(STEPS, max(0, round(scaled * STEPS)))

    def outcome_step(self, o: Outcome) -> int:
        if self.claim.metric.hit is None:
            prediction = self.other if o.prediction is None else o.prediction
            return self.costs.get((o.label, prediction), self.zero)
        return STEPS * self.is_hit(o)

    def value(self, row: Record) -> tuple[str | None, int, int]:
        """The row's part, its step and its weight, which is 0 if it does not count."""
        claim, study, versus = self.claim, self.study, self.claim.fields.get("versus")
        if claim.metric.reads != "prediction":
            step = self.number_step(row, claim.fields.get("column", study.score))
            return None, step + (STEPS - self.number_step(row, versus) if versus else 0), 1
        step = self.outcome_step(ours := outcome(row, study))
        step += STEPS - self.outcome_step(outcome(row, study, versus)) if versus else 0
        twice = claim.fields["metric"] == "f1" and study.unit is not None and step > 0
        return self.part_of(ours), step, 2 if twice else int(self.counts(ours))

    def count(self, row: Record, group: str | None) -> None:
        part, step, weight = self.value(row)
        if weight and self.study.unit is not None:
            units, unit = self.units[group, part], row.names[self.study.unit]
            steps, weights = units.get(unit, (0, 0))
            units[unit] = steps + weight * step, weights + weight
        elif weight:
            self.values[group, part][step, 1] += 1

    def sample(self, line: Json) -> Json:
        key = line.get("group"), line.get("part")
        whole, bins = STEPS * (2 if "versus" in self.claim.fields else 1), Counter[int]()
        for (steps, weight), times in (
            self.values[key] + Counter(self.units[key].values())
        ).items():
            k, rest = divmod(steps * GRID, weight * whole)
            bins[k + (rest > 0 and line["side"] == "upper")] += times
        return {"bins": [[k, bins[k]] for k in sorted(bins)]}


def tally_of(claim: Claim, study: Study) -> Tally:
    if claim.theorem == "u-statistic":  # only for: auc
        return RankTally(claim, study)
    if claim.theorem != "binomial":  # only for: gaffke, chernoff
        return StepTally(claim, study)
    return Tally(claim, study)

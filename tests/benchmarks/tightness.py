"""Write docs/background/tightness.md: the sharp bound against the others, on real votes.

    python tests/benchmarks/tightness.py [FOLDER]

With FOLDER, which holds NAME.npz and NAME.test.npz for each table, it prints the page instead.
"""

import sys
import textwrap
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np

from certified import Bound, certify_votes, compare, fit_weights
from certified.pipeline.comparison.result import Comparison

TABLES = Path(__file__).parents[1] / "data" / "votes"
PAGE = Path(__file__).parents[2] / "docs" / "background" / "tightness.md"

FITTED_HEADING = "## Fitted weights"

PUBLISHED = (
    "first-order",
    "tandem",
    "cc-tandem",
    "c-bound",
    "c-bound-joint",
    "randomised-vote",
    "dirichlet-margin",
)

TEMPLATE = """\
# How tight the bounds are

Every bound is at δ = 0.05 and is rounded up. One command writes this page:

```text
python tests/benchmarks/tightness.py
```

{summary}

- **Rows:** the rows that `averaging`, the published bounds and `sharp` use.
- **Unseen error:** the vote's error on the unseen rows, a fifth of the data set that was kept aside.
  It is only an estimate, so it can lie a little above a valid bound.
- **Hold-out:** `binomial`. For a forest it uses the same rows, which no tree saw.
  For a boosted vote it is not valid on those, so it uses the unseen rows.
- **`averaging`:** Theorem 5 of Langford and Seeger 2001, with the best N and θ.
- **Best published:** the smallest of the [later published bounds](../reference/published-bounds.md).
  Picking it afterwards is not a valid bound, and favours them.
- **`sharp`:** ours.

## Where `sharp` wins

{wins}

## Where `sharp` loses

{losses}

`sharp` pays ln 1368 ≈ 7.2 nats for choosing its parameters. A bound that pays less can win where that
is most of the cost: on a vote with almost no errors, or where one drawn voter is as good as many.

If you can spare rows that nobody has seen, certify on them with `--seen-by nobody`;
[`certified plan`](../how-to/planning.md) says how many you need. `sharp` is for when every
row was used in fitting.

## Each published bound

{published}

A dash is a bound that does not apply: the C-bounds are for two classes. A boosted vote has weights
of 0, which make `dirichlet-margin` 100%.

{fitted_heading}

`--fit-weights bound` minimises `sharp` on the same rows, as for `--seen-by weights`. The search
uses floats, so its last digits can differ between machines.

{fitted}

{workflows}

## The votes

| name | voters | rows |
|---|---|---|
| `NAME-forest` | 100 trees with equal weights | rows that the trees did not see |
| `NAME-boosted` | a grid of stumps, weighted by 30 rounds of AdaBoost | the rows that it was boosted on; the grid came from other rows |

The data sets are from the UCI Machine Learning Repository, and are credited in
[tests/data/CREDIT.txt](../../tests/data/CREDIT.txt).
"""  # noqa: E501

WORKFLOWS = """\
## Early stopping, and training on every row

Each data set is shuffled and one-hot coded. 60% of its rows are labelled, and the rest are the
unlabelled rows, whose labels give only the unseen error. The models have their libraries' defaults.
"As a vote" is what `seen_by="weights"` or `"model"` gives by itself, and a dash is a refusal.

LightGBM, [stopped early](../how-to/workflows.md#early-stopping) on a quarter of the labelled rows with a patience of 20. Here
"hold-out" is what those rows would give if they had not chosen the round. It is not a valid bound.

{early_stopping}

Models that were trained on every labelled row, [through a twin](../how-to/workflows.md#a-model-that-was-trained-on-every-row).
"Hold-out" is a valid bound for the twin, which was trained on three quarters of them.

{all_rows}

### Where a hold-out set still wins

- The hold-out figure is below that of early stopping in {early_stopping_loss} in the geometric mean.
  Rows that are kept for the test alone save that, if you can spare a third set.
- The twin's own bound is below the full model's in {all_rows_loss}. If the certified number
  matters more than the last quarter of the training rows, deploy the model that was tested.
- Only held-out rows give recall, costs, groups or a lower bound.
- A [stochastic network](results.md#a-stochastic-network-on-fashion-mnist) is certified a little above the hold-out bound of the network that its prior
  is centred on.
- [Compression](../how-to/workflows.md#a-compressed-model) is vacuous long before a model takes as many bits as there are rows."""  # noqa: E501


@dataclass(frozen=True)
class Result:
    name: str
    comparison: Comparison
    unseen_error: Fraction
    unseen_rows: int
    hold_out: Bound

    @property
    def sharp(self):
        return self.comparison.bounds["sharp"]

    @property
    def best_published(self):
        return next(name for name in self.comparison.bounds if name in PUBLISHED)

    def over_sharp(self, name):
        return float(self.comparison.bounds[name]) / float(self.sharp)


def load(path):
    with np.load(path) as arrays:
        return arrays["votes"], arrays["labels"], arrays["weights"]


def tables_in(folder):
    return sorted(path for path in folder.glob("*.npz") if not path.name.endswith(".test.npz"))


def measure(path):
    held_out = path.stem.endswith("-forest")
    comparison = compare(*load(path), seen_by="nobody" if held_out else "weights")
    unseen = load(path.with_suffix(".test.npz"))
    test = certify_votes(*unseen, seen_by="nobody")
    hold_out = comparison.bounds["binomial"] if held_out else test.bound
    return Result(path.stem, comparison, test.sample_error, len(unseen[1]), hold_out)


def fitted_row(path):
    fitted = fit_weights(*load(path), seen_by="weights")
    votes, labels, given = load(path.with_suffix(".test.npz"))
    cells = [path.stem]
    for certificate, weights in ((fitted.before, given), (fitted.certificate, fitted.weights)):
        unseen = certify_votes(votes, labels, weights, seen_by="nobody").sample_error
        cells += [
            str(np.count_nonzero(weights)),
            f"{float(unseen):.2%}",
            percent(certificate.bound),
        ]
    return cells


def percent(bound):
    return "–" if bound is None else f"{bound:.2%}"


def markdown(header, rows):
    lines = [header, ["---"] + ["---:"] * (len(header) - 1), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def summary(results):
    header = ["vote", "rows", "unseen rows", "unseen error", "hold-out", "`averaging`"]
    rows = [
        [
            result.name,
            f"{result.comparison.rows:,}",
            f"{result.unseen_rows:,}",
            f"{float(result.unseen_error):.2%}",
            percent(result.hold_out),
            percent(result.comparison.bounds["averaging"]),
            f"`{result.best_published}` {percent(result.comparison.bounds[result.best_published])}",
            percent(result.sharp),
        ]
        for result in results
    ]
    return markdown([*header, "best published", "`sharp`"], rows)


def standing(rival, ratios, total, direction):
    """A sentence on the votes where the ratio is above 1."""
    found = sorted((ratio, name) for name, ratio in ratios.items() if ratio > 1)
    (least, first), (most, last) = found[0], found[-1]
    count = f"all {total}" if len(found) == total else f"{len(found)} of the {total}"
    factors = f"a factor of {least:.2f} ({first})" + (f" to {most:.2f} ({last})" * (last != first))
    sentence = f"- It is {direction} than {rival} on {count} votes, by {factors}."
    return textwrap.fill(sentence, 100, subsequent_indent="  ", break_on_hyphens=False)


def workflows_section():
    # It needs the libraries' extras, which the rest of the page does not.
    from tests.benchmarks import workflows

    found, parts = workflows.cases(as_vote=True), {}
    for workflow, cases in found.items():
        header = ["case", "unseen error", "hold-out", "as a vote", "bound"]
        rows = [
            [c.name, f"{c.unseen_error:.2%}", *map(percent, (c.hold_out, c.as_vote, c.bound))]
            for c, _ in cases
        ]
        key, wins = workflow.replace("-", "_"), sum(c.hold_out < c.bound for c, _ in cases)
        parts[key] = markdown(header, rows)
        parts[f"{key}_loss"] = (
            f"{wins} of the {len(cases)} cases, by {workflows.over_hold_out(cases):.2f} times"
        )
    return WORKFLOWS.format(**parts)


def page(results, fitted_rows, workflows=""):
    rivals = {
        "the hold-out bound": {r.name: float(r.hold_out) / float(r.sharp) for r in results},
        "`averaging`": {r.name: r.over_sharp("averaging") for r in results},
        "the best published bound": {r.name: r.over_sharp(r.best_published) for r in results},
    }
    wins, losses = [], []
    for rival, ratios in rivals.items():
        inverses = {name: 1 / ratio for name, ratio in ratios.items()}
        if max(ratios.values()) > 1:
            wins.append(standing(rival, ratios, len(results), "smaller"))
        if max(inverses.values()) > 1:
            losses.append(standing(rival, inverses, len(results), "larger"))
    published = markdown(
        ["vote", *(f"`{name}`" for name in PUBLISHED)],
        [[r.name, *(percent(r.comparison.bounds.get(n)) for n in PUBLISHED)] for r in results],
    )
    columns = ["voters used", "unseen error", "`sharp`"]
    return TEMPLATE.format(
        summary=summary(results),
        wins="\n".join(wins) or "Nowhere.",
        losses="\n".join(losses) or "Nowhere.",
        published=published,
        workflows=workflows,
        fitted_heading=FITTED_HEADING,
        fitted=markdown(["vote", *columns, *(f"fitted: {name}" for name in columns)], fitted_rows),
    )


if __name__ == "__main__":
    paths = tables_in(Path(sys.argv[1]) if sys.argv[1:] else TABLES)
    text = page([*map(measure, paths)], [*map(fitted_row, paths)], workflows_section())
    if sys.argv[1:]:
        print(text)
    else:
        PAGE.write_text(text, encoding="utf-8")
        print(f"Wrote {PAGE}.")

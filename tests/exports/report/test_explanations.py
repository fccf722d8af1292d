"""The split of the gap, and the plot of margins."""

import math
from collections import Counter
from fractions import Fraction
from itertools import pairwise

import pytest
from scipy.stats import binom

from certified import Certificate, certify_margins, certify_votes
from certified.exports.report import charts, gap
from tests.exports.report.examples import MAKERS, example, restated, table


def sizes(certificate):
    return {step.cause: step.end - step.start for step in gap.steps(certificate)}


@pytest.mark.parametrize("name", MAKERS)
def test_the_terms_add_up_to_the_certified_bound(name):
    """The last total is worked out without the claim, so it tests every term."""
    certificate, bound = example(name), float(example(name).bound)
    totals = [min(total.value, 1) for total in gap.totals(certificate)]
    assert totals[-1] == pytest.approx(bound, rel=1e-3)
    start = float(gap.starting_point(certificate)[1])
    assert all(low <= high + 1e-12 for low, high in pairwise([start, *totals]))
    assert sum(sizes(certificate).values()) == pytest.approx(bound - start)
    assert "Room to spare" not in sizes(certificate)


def test_the_split_of_hoeffding_is_that_of_its_formula():
    votes, labels = [[0]] * 90 + [[1]] * 110, [0] * 100 + [1] * 100
    made = certify_votes(votes, labels, seen_by="nobody", method="hoeffding", per_class=True)
    whole, half = (math.sqrt(math.log(1 / delta) / 400) for delta in (0.05, 0.025))
    assert gap.starting_point(made) == ("Error on the sample", Fraction(1, 20))
    assert sizes(made) == pytest.approx({"A finite sample": whole, "Sharing δ": half - whole})


def test_the_split_of_sharp_tells_ties_from_narrow_wins():
    margins = [0] * 10 + [2**-20] * 30 + [0.125] * 60 + [1] * 900
    certificate = certify_margins(margins, kl=0, max_draws=64)
    witness = certificate.events[0].witness
    tie, narrow = binom.cdf(witness["threshold"], witness["draws"], [0.5, 0.5625])
    split = sizes(certificate)
    assert list(split) == ["Narrow wins", "A finite sample", "Choosing the witness"]
    assert split["Narrow wins"] == pytest.approx(0.03 + 0.06 * narrow / tie)


def test_a_weaker_claim_is_not_blamed_on_the_theorem():
    honest, weaker = (
        sizes(Certificate.load(restated("sharp"))),
        sizes(Certificate.load(restated("sharp", upper="0.5"))),
    )
    assert weaker.pop("Room to spare") == pytest.approx(0.5 - float(example("sharp").bound), 1e-3)
    assert weaker == pytest.approx(honest, abs=1e-4)


def test_there_is_no_gap_when_the_bound_is_no_higher_than_the_error(tmp_path):
    always_wrong = certify_votes([[0], [1]], [1, 0], seen_by="nobody")
    unsure = certify_votes(*table(), seen_by="nobody", delta="0.99")
    for certificate in (always_wrong, unsure):
        certificate.save_report(tmp_path / "page.html")
        assert "There is none" in (tmp_path / "page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", [name for name in MAKERS if name != "out-of-bag"])
def test_the_plot_holds_every_row_inside_its_frame(name):
    certificate = example(name)
    bars = charts.margin_plot(certificate).bars
    rows = certificate.sample.rows
    assert sum(bar.rows for bar in bars) == rows
    assert sum(bar.rows for bar in bars if bar.wrong) == example(name).sample_error * rows
    for bar in bars:
        assert charts.LEFT < bar.x < bar.x + bar.width < charts.RIGHT
        assert charts.TOP < bar.y < bar.y + bar.height < charts.BOTTOM


def test_bars_stand_at_their_margins_and_reach_their_ticks():
    counts = {-0.05: 10, 0: 1, 1e-9: 10, 0.1: 100}
    plot = charts.margin_plot(certify_margins(list(Counter(counts).elements()), kl=0))
    assert [tick.label for tick in plot.margin_ticks] == [
        "−0.125",
        "−0.0625",
        "0",
        "0.0625",
        "0.125",
    ]
    first, last = plot.margin_ticks[0].at, plot.margin_ticks[-1].at
    ticks = {(tick.label, tick.at > plot.axis): tick.at for tick in plot.row_ticks}
    bars = {(bar.rows, bar.wrong): bar for bar in plot.bars}
    for margin, rows in counts.items():
        bar = bars[rows, margin <= 0]
        assert bar.x - 1 < first + (last - first) * (margin + 0.125) / 0.25 < bar.x + bar.width + 1
        tip = bar.y + bar.height if bar.wrong else bar.y
        assert tip == pytest.approx(ticks[str(rows), bar.wrong])

"""N, j and θ when they are left out."""

from fractions import Fraction

import numpy as np
import pytest

from certified import InputError, bounds

INPUTS = {"margin_risk": "0.02", "margin": "0.8", "samples": 20_000}


@pytest.mark.parametrize("name", ["averaging", "averaging_sqrt", "schapire"])
def test_draws_are_as_good_as_any(name):
    function = getattr(bounds, name)
    inputs = INPUTS | ({"hypotheses": 50} if name == "schapire" else {"kl": 3})
    found = function(**inputs)
    assert found.upper == min(function(**inputs, draws=n).upper for n in range(1, 200))
    assert found.upper == function(**inputs, **found.witness).upper


def test_draws_and_threshold_are_as_good_as_any():
    found = bounds.averaging_binomial(**INPUTS, kl=3)
    everything = (
        bounds.averaging_binomial(**INPUTS, kl=3, draws=n, threshold=j).upper
        for n in range(1, 60)
        for j in range(n // 2, n + 1)
    )
    assert found.upper == min(everything)


def test_a_declared_n_is_never_searched():
    with pytest.raises(InputError, match="averaging-fixed needs draws"):
        bounds.averaging_fixed(**INPUTS, kl=3)
    found = bounds.averaging_fixed(**INPUTS, kl=3, draws=40)
    everything = (bounds.averaging_fixed(**INPUTS, kl=3, draws=40, threshold=j) for j in range(41))
    assert found.upper == min(everything).upper and list(found.witness) == ["threshold"]


def test_the_margin_is_searched_when_margins_are_given():
    margins = np.round(np.random.default_rng(0).beta(9, 2, 3000) * 2 - 1, 2)
    found = bounds.averaging(margins=margins, kl="0.2")

    def at(theta):
        share = Fraction(sum(Fraction(str(margin)) <= theta for margin in margins), len(margins))
        return bounds.averaging(share, theta, "0.2", len(margins))

    assert found.upper == at(found.witness["margin"]).upper
    assert all(found <= at(Fraction(step, 20) - Fraction(1, 10**6)) for step in range(1, 21))


def test_a_row_at_the_margin_counts_against_it():
    given = bounds.averaging(margins=["0.5", "0.9"] * 5000, margin="0.5", kl=0)
    assert given.upper == bounds.averaging("0.5", "0.5", 0, 10_000).upper


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"margins": [0.5, 1.5]}, r"margins\[1\] must be in"),
        ({"margins": []}, "empty"),
        ({"margins": [0.5], "margin_risk": 0}, "not both"),
        ({"margins": [0.5], "samples": 2}, "there are 1 margins"),
        (INPUTS | {"threshold": 3}, "draws must be given too"),
        (INPUTS | {"threshold": 3, "draws": 2}, "cannot exceed"),
        (INPUTS | {"risk": 0}, "has no input risk"),
    ],
)
def test_bad_input(inputs, message):
    with pytest.raises(InputError, match=message):
        bounds.averaging_binomial(kl=1, **inputs)

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from certified import InputError, bounds, gaussian_kl
from tests.core.oracles import encloses, mp, real

means = st.floats(-1e6, 1e6)
deviations = st.floats(1e-6, 1e6)


def one_coordinate(*values):
    mean, std, prior_mean, prior_std = map(real, values)
    return mp.log(prior_std / std) + (std**2 + (mean - prior_mean) ** 2) / (2 * prior_std**2) - 0.5


@given(st.lists(st.tuples(means, deviations, means, deviations), min_size=1, max_size=5))
def test_it_encloses_the_sum_over_the_coordinates(rows):
    assert encloses(gaussian_kl(*np.array(rows).T), sum(one_coordinate(*row) for row in rows))


def test_it_is_the_integral_that_defines_it():
    def integrand(x):
        return mp.npdf(x, 1, 2) * mp.log(mp.npdf(x, 1, 2) / mp.npdf(x, -2, 3))

    with mp.workdps(25):
        assert encloses(gaussian_kl(1, 2, -2, 3), mp.quad(integrand, [-mp.inf, 1, mp.inf]))


def test_nearly_equal_distributions_keep_their_digits_and_equal_ones_give_zero():
    std = np.full((10, 100), 0.03, np.float32)
    nudged = np.nextafter(std, 1)
    truth = 1000 * one_coordinate(0, float(nudged[0, 0]), 0, float(std[0, 0]))
    bound = gaussian_kl(0, nudged, 0, std, digits=30)
    assert encloses(bound, truth) and 0 < bound.upper - bound.lower <= bound.lower / 10**28
    assert gaussian_kl(["1/3", 0.1], "1/7", [Fraction(1, 3), 0.1], "1/7").upper == 0


def test_text_is_exact_and_the_result_feeds_a_bound():
    divergence = gaussian_kl(["0.3", "0.4"], "0.1", 0, "0.1")
    assert divergence.lower <= Fraction(25, 2) <= divergence.upper
    assert bounds.maurer(0.1, divergence.upper, 1000).upper >= bounds.maurer(0.1, 12.5, 1000).lower


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ((0, np.array([1.0, 0.0]), 0, 1), r"std\[1\] must be above 0"),
        ((0, 1, 0, "-1"), "prior_std must be above 0"),
        ((np.array([[0, np.nan]]), 1, 0, 1), r"mean\[0, 1\] must be a finite number"),
        ((np.zeros((3, 1)), np.ones(3), 0, 1), r"one shape, not mean \(3, 1\), std \(3,\)"),
        (([], 1, 0, 1), "mean is empty"),
        ((None, 1, 0, 1), "mean must be a number"),
        ((np.array([1j]), 1, 0, 1), r"mean\[0\] must be a number"),
    ],
)
def test_bad_input_is_named(inputs, message):
    with pytest.raises(InputError, match=message):
        gaussian_kl(*inputs)

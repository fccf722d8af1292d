"""Hoeffding–Bentkus, empirical Bernstein, split-kl and Catoni's grid, against plain definitions."""

import json
import math
from fractions import Fraction

import numpy as np
import pytest

from certified import InputError, bounds
from tests.core.oracles import encloses, kl_upper, mp, real


def bentkus(errors, samples, delta):
    def excess(p):
        terms = (math.comb(samples, i) * p**i * (1 - p) ** (samples - i) for i in range(errors + 1))
        return mp.log(mp.e * sum(terms) / real(delta))

    low, high = mp.mpf(errors) / samples, mp.one
    for _ in range(8):
        middle = (low + high) / 2
        low, high = (middle, high) if excess(middle) > 0 else (low, middle)
    return mp.findroot(excess, (low, high), solver="anderson")


def test_hoeffding_bentkus_at_a_known_value():
    cut = Fraction("0.12164330945869453843")
    bound = bounds.hoeffding_bentkus("0.1", 1000, digits=25)
    assert cut < bound.lower < bound.upper < cut + Fraction(1, 10**20)


@pytest.mark.parametrize(
    ("risk", "samples", "errors", "tighter"),
    [
        ("0.1", 200, 20, "bentkus"),
        ("0.0101", 100, 2, "chernoff"),
        ("0.3001", 200, 61, "bentkus"),
        ("0", 50, 0, "chernoff"),
    ],
)
def test_hoeffding_bentkus_is_the_smaller_of_its_two_parts(risk, samples, errors, tighter):
    parts = {
        "bentkus": bentkus(errors, samples, "0.05"),
        "chernoff": kl_upper(real(risk), mp.log(20) / samples),
    }
    assert min(parts, key=parts.get) == tighter
    assert encloses(bounds.hoeffding_bentkus(risk, samples, digits=50), parts[tighter])


@pytest.mark.parametrize(("risk", "errors"), [(0.1, 101), (0.3, 300), (0.25, 250)])
def test_the_ceiling_covers_both_readings_of_a_float(risk, errors):
    # The float 0.1 is above 1/10, though 0.1 * 1000 is 100.0. The float 0.3 is below 3/10.
    assert bounds.hoeffding_bentkus(risk, 1000) == bounds.hoeffding_bentkus(f"{errors}/1000", 1000)


def test_the_closed_forms_to_fifty_digits():
    m, cost = 300, mp.log(40)
    assert encloses(
        bounds.empirical_bernstein("0.1", "0.04", m, digits=50),
        real("0.1") + mp.sqrt(real("0.08") * cost / m) + 7 * cost / 897,
    )
    budget = (2 + mp.log(80 * mp.sqrt(m))) / m
    below = 1 - kl_upper(real("0.7"), budget)
    assert encloses(
        bounds.split_kl("0.1", "0.3", "0.25", 2, m, digits=50),
        0.25 + 0.75 * kl_upper(real("0.1"), budget) - below / 4,
    )
    scale = mp.mpf(1.5) ** 12 / m
    assert encloses(
        bounds.catoni_grid("0.1", 2, m, ratio="1.5", power=12, digits=50),
        mp.expm1(-scale / 10 - (2 + mp.log(20 * 13 * 14)) / m) / mp.expm1(-scale),
    )


def test_one_row_has_no_sample_variance():
    assert bounds.empirical_bernstein(0, 0, 1).lower == 1


def test_split_kl_refuses_parts_that_no_sample_has():
    with pytest.raises(InputError, match="cannot add up to more than 1"):
        bounds.split_kl("0.1", "0.9000001", "0.5", 1, 1000)
    # On losses of 0 and 1 the parts add up to 1, and the bound is Maurer's at δ/2.
    maurer = bounds.maurer(0.1, 1, 1000, "0.025")
    assert float(bounds.split_kl(0.1, 0.9, 0.3, 1, 1000)) == pytest.approx(float(maurer), rel=1e-14)


@pytest.mark.parametrize("ratio", [1.001, 2, 10])
@pytest.mark.parametrize(("risk", "kl", "m"), [(0, 0, 30), (0.1, 5, 1000), (0.4, 1e4, 10**9)])
def test_the_searched_place_is_the_best_of_the_grid(risk, kl, m, ratio):
    places = np.arange(math.log(1000 * m, ratio))
    scales, cost = ratio**places / m, kl + np.log(20 * (places + 1) * (places + 2))
    best = np.min(np.expm1(-scales * risk - cost / m) / np.expm1(-scales))
    assert float(bounds.catoni_grid(risk, kl, m, ratio=ratio)) == pytest.approx(best, rel=1e-12)


@pytest.mark.parametrize(
    ("flags", "inputs"),
    [
        (
            "catoni-grid --risk 10% --kl 1/3 --samples 1e3",
            {"risk": "0.1", "kl": "1/3", "samples": "1000", "delta": "0.05", "ratio": "2"},
        ),
        ("gaffke --values 0,1/3 --delta 0.1", {"values": ["0", "1/3"], "delta": "0.1"}),
        (
            "occam --risk 0 --prior-mass 1e-400 --samples 5000",
            {"risk": "0", "prior-mass": "1e-400", "samples": "5000", "delta": "0.05"},
        ),
    ],
)
def test_the_json_repeats_inputs_that_give_the_same_bound(run, flags, inputs):
    first = json.loads(run("bound", *flags.split(), "--json").out)
    assert first["inputs"] == inputs | first.pop("witness", {})
    repeated = (
        f"--{name}={x if isinstance(x, str) else ','.join(x)}"
        for name, x in first["inputs"].items()
    )
    assert json.loads(run("bound", first["bound"], *repeated, "--json").out) == first

"""No result depends on the floating-point settings of the program that asks for it."""

import decimal
import warnings
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import flint
import mpmath
import numpy as np
import pytest
import scipy.special
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

import certified
from certified import InputError, bounds, quantities
from tests.rules import of_family

RNG = np.random.default_rng(0)
LABELS = RNG.integers(0, 2, 300)
VOTES = np.where(RNG.random((300, 5)) < 0.9, LABELS[:, None], 1 - LABELS[:, None])
OUTPUTS = (2 * VOTES - 1) * np.array([1, 0.5, 0.25, 1e-300, 5e-324])
MARGINS = np.append(np.linspace(-0.1, 1, 40), 5e-324)
TABLE = {"votes": VOTES, "labels": LABELS, "weights": [1, 2, 0.3, 1e-300, 1], "seen_by": "weights"}
X = np.column_stack([LABELS + RNG.normal(size=300) / 3, RNG.normal(size=300)])
FOREST = RandomForestClassifier(3, max_depth=2, random_state=0).fit(X, LABELS)
LINEAR = LogisticRegression().fit(X, LABELS)
AT_A_MARGIN = {"margin_risk": 0.01, "margin": 0.9, "kl": 2.5, "samples": 10**6}


def votes(**options):
    return certified.certify_votes(**TABLE | options)


def saved_and_verified():
    votes().save("c.json")
    return certified.verify("c.json")


def report():
    votes().save_report("c.html")
    return Path("c.html").read_bytes(), votes()._repr_html_()


def shards():
    certified.summarize(VOTES, LABELS, prior=["1e-20000"] + [0.2] * 4).save("s.json")
    return certified.certify_shards([certified.Shard.load("s.json")], seen_by="weights")


def classifier():
    model = certified.CertifiedVoteClassifier(thresholds=4).fit(X * [1, 1e-300], LABELS)
    return model.certificate_, model.predict(X).tolist()


def conversions():
    bound = bounds.binomial(3, 100)
    return float(bound), f"{bound:.3%} {bound:e}", round(bound, 3), bound < decimal.Decimal("0.1")


def refusal():
    with pytest.raises(InputError) as raised:
        bounds.binomial(3, 100, "1e-99999999999999999999999")
    return str(raised.value)


CALLS = {
    "sharp": lambda: votes(per_class=True, interval=True, prior=["1e-900"] + [0.2] * 4),
    "hold-out": lambda: votes(seen_by="nobody", delta=1e-300, interval=True),
    "text": lambda: votes(votes=np.where(VOTES, "1.000e0", "0.0"), classes=["0", "1e0"]),
    "outputs": lambda: votes(votes=OUTPUTS, range=3, slack=decimal.Decimal("0.012345")),
    **{
        name: lambda name=name: votes(method=name)
        for name in sorted({*of_family("margin bounds")} - {"averaging-fixed"})
    },
    "boost": lambda: votes(fit_weights="boost"),
    "fit_weights": lambda: certified.fit_weights(**TABLE, max_draws=64),
    "certify_margins": lambda: certified.certify_margins(MARGINS, 1e-320),
    "verify": saved_and_verified,
    "report": report,
    "model card": lambda: votes().to_model_index(name="a", dataset="b"),
    "shards": shards,
    "compare": lambda: certified.compare(votes()),
    "forest": lambda: certified.certify(FOREST, X, LABELS, seen_by="model"),
    "linear": lambda: certified.certify(LINEAR, X, LABELS, seen_by="model"),
    "held-out model": lambda: certified.certify(FOREST, X, LABELS, seen_by="nobody"),
    "classifier": classifier,
    "plan": lambda: certified.plan(target=0.02, expected=0.01, power=0.9),
    "kl_upper": lambda: certified.kl_upper(np.array([0, 5e-324, 0.5]), [5e-324, 1, 1e300]).tolist(),
    "gaussian_kl": lambda: certified.gaussian_kl(np.float32([1e-40, 1]), 1e-300, 0, 1),
    "quantities": lambda: (quantities.xi(1000), quantities.margins(OUTPUTS, LABELS, range=3)),
    "binomial": lambda: [bounds.binomial(k, 10**6, 1e-310) for k in (1, 1000, 10**6 - 1)],
    "searched draws": lambda: bounds.averaging_binomial(**AT_A_MARGIN),
    "searched margin": lambda: bounds.averaging(margins=MARGINS, kl=1),
    "searched lambda": lambda: bounds.lambda_(risk=1e-320, kl=1e-320, samples=1000),
    "conversions": conversions,
    "refusal": refusal,
}


@contextmanager
def strict_settings():
    """Every signal raises, and every precision is tiny."""
    signals = list(decimal.getcontext().traps)
    decimals = decimal.Context(2, decimal.ROUND_DOWN, -3, 3, 0, 1, traps=signals)
    with (
        np.errstate(all="raise"),
        scipy.special.errstate(all="raise"),
        decimal.localcontext(decimals),
        warnings.catch_warnings(action="error"),
        mpmath.workprec(5),
        flint.ctx.workprec(5),
    ):
        yield
        assert set(np.geterr().values()) == set(scipy.special.geterr().values()) == {"raise"}
        assert (decimal.getcontext().prec, mpmath.mp.prec, flint.ctx.prec) == (2, 5, 5)


def spelt_out(result):
    if isinstance(result, tuple | list):
        return [spelt_out(part) for part in result]
    return str(result), repr(result), getattr(result, "to_dict", dict)()


@pytest.mark.parametrize("name", CALLS)
def test_the_callers_settings_change_nothing_and_are_kept(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # First, so that no cache filled under the usual settings hides a fault.
    with strict_settings():
        strict = spelt_out(CALLS[name]())
    assert strict == spelt_out(CALLS[name]())


def test_a_bound_is_read_on_the_side_that_is_safe_for_the_result():
    wide = certified.Bound(Fraction(1, 8), Fraction(1, 4))
    assert bounds.maurer(wide, wide, 100, wide) == bounds.maurer("1/4", "1/4", 100, "1/8")
    assert bounds.binomial_lower(5, 100, wide) == bounds.binomial_lower(5, 100, "1/8")
    assert certified.kl_upper(wide, wide) == certified.kl_upper(0.25, 0.25)
    assert certified.certify_margins(MARGINS, wide).to_dict()["model"]["kl"] == "0.25"


def test_what_only_prints_as_a_number_is_named():
    with pytest.raises(InputError, match=r"weights\[0\] .* a Bound is an enclosure"):
        votes(weights=[bounds.binomial(3, 100)] * 5)
    with pytest.raises(InputError, match=r"kl must be a number, not 0\.125.* type arb"):
        certified.certify_margins(MARGINS, flint.arb(0.125))

"""Every rule. The command, the docs, the report, `compare` and the tests all read this list."""

from collections.abc import Mapping
from difflib import get_close_matches
from types import MappingProxyType

from certified import search
from certified.claims.rules import hold_out, margin, means, moment, published, sharp
from certified.claims.rules.conditions import never
from certified.claims.rules.rule import Rule
from certified.core.theorems.binomial import BINOMIAL_LOWER
from certified.core.theorems.catoni import CATONI
from certified.core.theorems.catoni_grid import CATONI_GRID
from certified.core.theorems.cross_entropy import CROSS_ENTROPY_BOUND
from certified.core.theorems.empirical_bernstein import EMPIRICAL_BERNSTEIN
from certified.core.theorems.hoeffding_bentkus import HOEFFDING_BENTKUS
from certified.core.theorems.kl_inverse import KL_LOWER, KL_UPPER
from certified.core.theorems.langford_seeger import LANGFORD_SEEGER
from certified.core.theorems.maurer import MAURER, MCALLESTER_SQRT
from certified.core.theorems.mcallester import MCALLESTER
from certified.core.theorems.monte_carlo import MONTE_CARLO
from certified.core.theorems.pac_bayes_or_occam import PAC_BAYES_OR_OCCAM
from certified.core.theorems.relaxed_kl import LAMBDA, QUADRATIC
from certified.core.theorems.split_kl import SPLIT_KL
from certified.core.theorems.theorem import Theorem
from certified.errors import InputError

_PART = (never("is a part of other bounds, and says nothing about a vote by itself"),)
_MEAN = (never("bounds the mean of any loss; on errors, use binomial"),)
_GIBBS = (means.OF_GIBBS_RISK,)

_RULES = (
    sharp.SHARP,
    Rule(KL_UPPER, _PART),
    Rule(KL_LOWER, _PART),
    hold_out.HOEFFDING,
    hold_out.CHERNOFF,
    hold_out.BINOMIAL,
    Rule(BINOMIAL_LOWER, (never("bounds the error from below"),)),
    means.GAFFKE,
    Rule(HOEFFDING_BENTKUS, _MEAN),
    Rule(EMPIRICAL_BERNSTEIN, _MEAN),
    means.U_STATISTIC,
    published.OCCAM,
    published.OCCAM_BINOMIAL,
    Rule(MCALLESTER, _GIBBS),
    Rule(LANGFORD_SEEGER, _GIBBS),
    Rule(CROSS_ENTROPY_BOUND, _GIBBS),
    Rule(MCALLESTER_SQRT, _GIBBS),
    Rule(PAC_BAYES_OR_OCCAM, _GIBBS),
    Rule(MAURER, _GIBBS),
    means.EXACT_MOMENT,
    margin.SCHAPIRE,
    margin.AVERAGING,
    margin.AVERAGING_BINOMIAL,
    margin.AVERAGING_FIXED,
    margin.AVERAGING_SQRT,
    moment.FIRST_ORDER,
    moment.TANDEM,
    published.CC_TANDEM,
    published.C_BOUND,
    published.C_BOUND_JOINT,
    published.RANDOMISED_VOTE,
    published.DIRICHLET_MARGIN,
    Rule(CATONI, _GIBBS),
    Rule(CATONI_GRID, _GIBBS, search_inputs=lambda *given: search.trade_offs.search_power(*given)),
    Rule(LAMBDA, _GIBBS, search_inputs=lambda *given: search.trade_offs.search_lambda(*given)),
    Rule(QUADRATIC, _GIBBS),
    Rule(MONTE_CARLO, _GIBBS),
    Rule(SPLIT_KL, _GIBBS),
    moment.OUT_OF_BAG,
)

RULES: Mapping[str, Rule] = MappingProxyType({rule.name: rule for rule in _RULES})
# Two views of it: the theorems that take a few numbers, and the rules of certificates.
CATALOGUE = {name: rule.theorem for name, rule in RULES.items() if rule.theorem.inputs}
METHODS = tuple(name for name, rule in RULES.items() if rule.words)


def find(name: str) -> Theorem:
    spelled = name.lower().replace("_", "-").rstrip("-")
    if spelled in CATALOGUE:
        return CATALOGUE[spelled]
    if spelled in RULES:
        raise InputError(
            f"{spelled} needs a whole table of votes, not a few numbers: use `certify`"
        )
    near = get_close_matches(spelled, list(CATALOGUE), n=1)
    hint = f"did you mean {near[0]}?" if near else "`certified list` shows them all"
    raise InputError(f"there is no bound called {name!r}; {hint}")

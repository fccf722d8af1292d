"""The rules for other means than a vote's error: a bounded loss, the AUC, and the Gibbs risk."""

from fractions import Fraction

from flint import arb

from certified.claims.rules.conditions import never
from certified.claims.rules.rule import Rule
from certified.core.inequalities.gaffke import gaffke_upper
from certified.core.statistics import LOSS_GRID, Losses
from certified.core.theorems import exact_moment, gaffke, u_statistic
from certified.core.theorems.chernoff import chernoff


def _of_losses(sample: Losses, delta: Fraction) -> arb | Fraction:
    return gaffke_upper([(Fraction(k, LOSS_GRID), count) for k, count in sample.bins], delta)


OF_GIBBS_RISK = never(
    "bounds the Gibbs risk, the error of one drawn voter; first-order is the vote's form"
)
EXACT_MOMENT = Rule(
    exact_moment.EXACT_MOMENT,
    (OF_GIBBS_RISK,),
    of_statistic=lambda loss, delta: exact_moment.exact_moment(
        loss.mean, loss.kl, loss.rows, delta
    ),
)
GAFFKE = Rule(
    gaffke.GAFFKE,
    (never("bounds the mean of any loss; on errors it is binomial"),),
    of_statistic=_of_losses,
)
U_STATISTIC = Rule(
    u_statistic.U_STATISTIC,
    (never("bounds the AUC of a score, in a study"),),
    of_statistic=lambda ranks, delta: chernoff(ranks.mean, ranks.rows, delta),
)

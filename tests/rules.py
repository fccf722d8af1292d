"""Putting a made-up statistic to a rule."""

from certified.claims.rules import METHODS, RULES
from certified.claims.rules.rule import Case

TABLE_METHODS = [name for name in METHODS if not RULES[name].parts]


def of_family(family):
    return [name for name in METHODS if RULES[name].family == family]


def prove(name, summary, posterior, delta, **facts):
    case = Case(seen_by="nobody", summary=summary, posterior=posterior, delta=delta, **facts)
    return RULES[name].prove(case)

"""The verdict on a claim that comes as text."""

import time
from dataclasses import replace

from sympy import Expr

from certified.lemmas.domain import Domain
from certified.lemmas.parsing import Claim
from certified.lemmas.points import check_defined_at
from certified.lemmas.rules import identity, inequality
from certified.lemmas.verdict import Reach, UndecidedError, Verdict


def decide(claim: Claim, domain: Domain, seconds: float) -> Verdict:
    """Proved if each link of the chain is, and the parts that sympy cancelled are defined too."""
    deadline = time.process_time() + seconds
    links = [*claim.relations, *((part, "<=", part) for part in claim.hidden)]
    verdicts = []
    for place, (left, sign, right) in enumerate(links):
        share = (deadline - time.process_time()) / max(len(claim.relations) - place, 1)
        if sign == "=":
            verdict = identity(left, right, domain)
        else:
            verdict = inequality(left, right, domain, strict=sign == "<", seconds=max(share, 0.01))
        if verdict.status == "refuted":
            sides = [side for link in links for side in (link[0], link[2])]
            return _where_defined(verdict, sides, f"{left} {sign} {right} is false there")
        if place >= len(claim.relations) and not verdict:
            reason = f"{left} may be undefined somewhere in the domain"
            verdict = Verdict("undecided", reason=reason)
        verdicts.append(verdict)
    if failed := [verdict for verdict in verdicts if not verdict]:
        return failed[-1]
    reach: Reach = "induction" if any(v.reach == "induction" for v in verdicts) else "all values"
    lines = tuple(line for v in verdicts[: len(claim.relations)] for line in v.lines)
    return Verdict("proved", reach, lines=lines)


def _where_defined(refutation: Verdict, parts: list[Expr], reason: str) -> Verdict:
    for part in parts:
        try:
            check_defined_at(part, dict(refutation.witness))
        except UndecidedError:
            return Verdict("undecided", reason=f"{part} may be undefined somewhere in the domain")
    return replace(refutation, reason=reason)

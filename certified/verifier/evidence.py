"""Digests and summaries, recomputed from the rows."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from hashlib import sha256
from typing import IO, Any

from .basics import File, G, Invalid, Json, NotVotes, Undecided, Unreadable, require
from .cells import seekable
from .summary import Samples, Summary
from .tables import ZIP_DAMAGE, Layout

SOFT_TOTAL = 2**30
RUN_IT = "Features are checked by running the model, with certified verify --model --evidence"


def row_weigher(layout: Layout, model: Json) -> Callable[[Sequence[Any]], list[int]]:
    """A function from a row's votes to whole numbers in proportion to its W_c."""
    support = model.get("support", [{"voter": 0, "weight": "1"}])
    voters = [(voter["voter"], int(Fraction(voter["weight"]))) for voter in support]
    size, whole = len(layout.classes), sum(weight for _, weight in voters)
    limit = Fraction(model.get("range", 1))

    def hard(votes: Sequence[int]) -> list[int]:
        weights = [0] * size
        for h, weight in voters:
            weights[votes[h]] += weight
        return weights

    def soft(votes: Sequence[int]) -> list[int]:
        sums = {sum(votes[i : i + size]) for i in range(0, len(votes), size)}
        require(sums == {SOFT_TOTAL}, "a soft vote does not add up to 1")
        return [sum(weight * votes[h * size + c] for h, weight in voters) for c in range(size)]

    def real(votes: Sequence[Any]) -> list[int]:
        ratios = [vote.as_integer_ratio() for vote in votes]
        if max(map(abs, votes)) > limit:
            raise NotVotes("an output is beyond the model's range")
        common = math.lcm(*(ratios[h][1] for h, _ in voters))
        output = sum(weight * ratios[h][0] * (common // ratios[h][1]) for h, weight in voters)
        one, f = whole * common * limit.numerator, output * limit.denominator
        return [one - f, one + f]

    return hard if layout.kind == "hard" else soft if layout.kind == "soft" else real


def count_row(summary: Summary, label: int, weights: list[int], slack: Fraction) -> None:
    whole, own = sum(weights), weights[label]
    leads = [own - weight for c, weight in enumerate(weights) if c != label]
    margin = G * (2 * own - whole) // whole
    errs = min(leads, default=whole) * slack.denominator <= slack.numerator * whole
    summary.rows += 1
    summary.errors += errs
    summary.margins[margin] += 1
    if len(weights) > 2 and errs:
        summary.wrong[margin] += 1
    elif len(weights) > 2:
        summary.leads.update(G * lead // whole for lead in leads)


def shard_digest(
    layout: Layout, stream: IO[bytes], label: str, listed: set[str], tally: Callable[..., None]
) -> str:
    """The listed digest that the shard has. Each of its rows goes to `tally`."""
    digest, used = sha256(layout.head()), set[int]()
    for y, votes in layout.rows(stream, label):
        digest.update(layout.encode(y, votes))
        tally(y, votes)
        if layout.kind == "hard" and len(used) < len(layout.classes):
            used |= {y, *votes}
    if 0 < len(used) < len(layout.classes) and digest.hexdigest() not in listed:
        # The other digest that a hard shard may have: with only the classes that it uses.
        narrow = replace(layout, classes=[layout.classes[c] for c in sorted(used)])
        digest = sha256(narrow.head())
        for row in narrow.rows(stream, label):
            digest.update(narrow.encode(*row))
    require(digest.hexdigest() in listed, "a value, or the order of rows or columns, differs")
    return digest.hexdigest()


def check_evidence(certificate: Json, samples: Samples, files: Sequence[File], label: str) -> None:
    evidence, model = certificate["evidence"], certificate["model"]
    if "groups" not in evidence:
        raise Undecided(f"out-of-bag rows can be checked only from the saved model. {RUN_IT}")
    layout = Layout(evidence["classes"], evidence["kind"], model.get("voters", 1))
    weigh, slack = row_weigher(layout, model), Fraction(model["slack"])
    by_class, listed = "per_class" in certificate["claim"], set(evidence["digests"])
    missing = set(listed)
    found: Samples = defaultdict(Summary)

    def tally(y: int, votes: Sequence[Any]) -> None:
        count_row(found[layout.classes[y] if by_class else None], y, weigh(votes), slack)

    for file in files:
        try:
            with seekable(file) as stream:
                digest = shard_digest(layout, stream, label, listed, tally)
            require(digest in missing, "this shard was given twice")
        except (Invalid, *ZIP_DAMAGE) as error:
            if isinstance(error, NotVotes) and ("source" in model or "features" in model):
                hint = f". {RUN_IT}" if "source" in model else ""
                raise Undecided(f"{file} does not hold the votes ({error}){hint}") from None
            if isinstance(error, Invalid):
                raise Invalid(f"{file} is not the certificate's evidence: {error}") from None
            raise Unreadable(f"cannot read {file} as a table of votes: {error}") from None
        missing.remove(digest)
    require(not missing, f"{len(missing)} of {len(listed)} shards were not given")
    stated = {group["class"]: samples[group["class"]] for group in evidence["groups"]}
    require(found == stated, "the summary in the certificate does not follow from the evidence")

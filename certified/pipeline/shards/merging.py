"""Joining shards, which must be about the same vote and may each lack some classes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from certified.core.statistics import GRID, Histogram, Summary
from certified.data.evidence.classes import MAX_CLASSES, check_case
from certified.data.evidence.summary import Evidence, merge
from certified.data.readers.messages import listed, quoted
from certified.data.readers.names import folded
from certified.errors import InputError
from certified.pipeline.shards.shard import Shard
from certified.system.caller import option, worded


def merged(shards: Sequence[Shard], sources: Sequence[str], *, same_prior: bool) -> Shard:
    """`sources` name the shards in errors. Their priors are compared only if `same_prior`."""
    if not shards:
        raise InputError("there are no summaries to merge")
    names = _common_names(shards, sources)
    evidence = merge(_with_common_classes(shards, sources), sources)
    for shard, source in zip(shards, sources, strict=True):
        if same_prior and shard._prior != shards[0]._prior:
            raise InputError(f"{sources[0]} and {source} were summarised with different priors")
    return replace(shards[0], _evidence=evidence, _names=names)


def _common_names(shards: Sequence[Shard], sources: Sequence[str]) -> tuple[str, ...] | None:
    """A weight belongs to a position, so each position must hold the same voter in every shard."""
    named = [(s._names, source) for s, source in zip(shards, sources, strict=True) if s._names]
    for names, source in named[1:]:
        first, first_source = named[0]
        spelled = set(first)
        for at, (one, other) in enumerate(zip(first, names, strict=False)):
            # Names may be spelled in another way, but "a" is not "A" where both exist.
            if one != other and (folded(one) != folded(other) or other in spelled):
                raise InputError(
                    f"voter {at + 1} is {quoted(one)} in {first_source} but {quoted(other)} in "
                    f"{source}; put the same voters in the same order in every table, and "
                    "summarise again"
                )
    for shard, source in zip(shards, sources, strict=True):
        counts = shards[0]._evidence.weights.voters, shard._evidence.weights.voters
        if counts[0] != counts[1]:
            raise InputError(f"{sources[0]} has {counts[0]} voters but {source} has {counts[1]}")
    return named[0][0] if named else None


def _with_common_classes(shards: Sequence[Shard], sources: Sequence[str]) -> list[Evidence]:
    parts = [shard._evidence for shard in shards]
    lists = [part.coding.classes for part in parts]
    other = next((at for at, classes in enumerate(lists) if classes != lists[0]), None)
    if other is None or len({part.coding.range for part in parts}) > 1:
        return parts
    # A digest depends on the list of classes. Only where the rows fix that list do equal rows have
    # equal digests, so only there would a shard given twice still be noticed.
    if parts[0].coding.kind != "hard" or any(shard._classes_declared for shard in shards):
        raise InputError(
            f"{sources[0]} has the classes {listed(lists[0])} but {sources[other]} has "
            f"{listed(lists[other])}; summarise every shard with the same {option('classes')}"
        )
    places = {name: f"in {at}" for at, names in zip(sources, lists, strict=True) for name in names}
    check_case(places)
    classes = tuple(sorted(places))
    if len(classes) > MAX_CLASSES:
        raise InputError(f"the shards have more than the limit of {MAX_CLASSES} classes")
    if set(classes) == {"-1", "0", "1"} and classes not in lists:
        raise InputError(
            f"{places['0'][3:]} has the class 0 and {places['-1'][3:]} has -1, as if they were in "
            "two codings. If these are three classes, summarise every shard with "
            + worded(command="--classes=-1,0,1", python="classes=[-1, 0, 1]")
        )
    return [widened(part, classes) for part in parts]


def widened(evidence: Evidence, classes: tuple[str, ...]) -> Evidence:
    """The summaries that the same hard votes have among more classes, which no voter names."""
    added = len(classes) - len(evidence.coding.classes)
    groups = evidence.groups
    if added and len(classes) > 2:
        edge = int(GRID * evidence.slack)
        groups = tuple(_widened(g, len(evidence.coding.classes), added, edge) for g in groups)
    return replace(evidence, coding=replace(evidence.coding, classes=classes), groups=groups)


def _widened(group: Summary, classes: int, added: int, edge: int) -> Summary:
    margins = Counter(dict(group.margins))
    if group.wrong is None:
        # With two classes the lead is the margin, so the errors are the lowest margins.
        wrong = Counter({index: count for index, count in group.margins if index < edge})
        wrong[edge] = group.errors - wrong.total()
        leads = margins - wrong if classes == 2 else Counter()
    else:
        wrong, leads = Counter(dict(group.wrong)), Counter(dict(group.leads or ()))
    # The lead over a new class is W_y = (1 + t)/2, and ⌊(G + Gt)/2⌋ = ⌊(G + ⌊Gt⌋)/2⌋.
    for index, count in (margins - wrong).items():
        leads[(GRID + index) // 2] += added * count
    return replace(group, wrong=_histogram(wrong), leads=_histogram(leads))


def _histogram(counts: Counter[int]) -> Histogram:
    return tuple(sorted((+counts).items()))

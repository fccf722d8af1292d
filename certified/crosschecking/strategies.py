"""Hypothesis strategies for the inputs of every target."""

from random import Random
from typing import Any

from hypothesis import strategies as st

from certified.crosschecking.axes import LARGEST_COUNT, Axis
from certified.crosschecking.distributions import normalised
from certified.crosschecking.histograms import Histograms
from certified.crosschecking.scalars import Scalars
from certified.crosschecking.space import Space
from certified.crosschecking.targets import Case


def strategy(space: Space) -> st.SearchStrategy[dict[str, Any]]:
    target = space.target
    if isinstance(space, Scalars):
        cases = _scalars(space)
    elif isinstance(space, Histograms):
        cases = _histograms(space.delta)
    else:
        cases = _distributions(len(target.inputs))
    return cases.filter(target.allows).map(
        lambda case: dict(zip(target.keywords, case, strict=True))
    )


def _scalars(space: Scalars) -> st.SearchStrategy[Case]:
    """Any of the inputs is drawn freely. The others are ordinary, so that a bound is seldom 1."""
    choices = {at: _choices(axis) for at, axis in enumerate(space.axes)}
    chosen = st.sets(st.sampled_from(list(choices))).flatmap(
        lambda free: st.fixed_dictionaries({at: choices[at] for at in sorted(free)})
    )
    return st.builds(space.fill, chosen, st.integers(0, 2**32).map(Random))


def _choices(axis: Axis) -> st.SearchStrategy[tuple[float, bool]]:
    low, high = sorted(axis.span) if not axis.fixed else (0.0, 0.0)
    whole = axis.item.whole
    values = st.one_of(
        st.sampled_from([axis.low, axis.high]),
        st.integers(int(axis.low), int(axis.high)) if whole else st.floats(axis.low, axis.high),
        st.floats(low, high).map(axis.at),
    )
    return st.tuples(values, st.booleans() if axis.item.at_most else st.just(False))


def _histograms(delta: Axis) -> st.SearchStrategy[Case]:
    """A few rows, and perhaps a great many more at the least value."""

    def case(rows: list[tuple[float, int]], more: int, level: float) -> Case:
        values, counts = zip(*sorted(rows), strict=True)
        return values, (counts[0] + more, *counts[1:]), level

    return st.builds(
        case,
        st.lists(st.tuples(st.floats(0, 1), st.integers(1, 4)), min_size=1, max_size=4),
        st.just(0) | st.integers(0, LARGEST_COUNT),
        st.just(delta.clamp(0.05)) | _choices(delta).map(lambda choice: choice[0]),
    )


def _distributions(count: int) -> st.SearchStrategy[Case]:
    def of_size(size: int) -> st.SearchStrategy[Case]:
        masses = st.lists(st.floats(0, 1), min_size=size, max_size=size).map(normalised)
        return st.tuples(*[masses] * count)

    return st.integers(1, 12).flatmap(of_size)

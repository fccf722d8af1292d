"""The Gibbs risk of a posterior on a finite set of voters."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from operator import mul
from typing import Any, Unpack

import numpy as np

from certified.claims.contents import Sample
from certified.claims.options import Failing, read_workflow, spelt_out
from certified.claims.study import Study
from certified.claims.workflows import Gibbs
from certified.core.exact.defaults import own_arithmetic
from certified.core.exact.rounding import to_decimal
from certified.core.posterior import Posterior
from certified.core.statistics import GibbsLoss
from certified.core.theorems.sharp import posterior_kl
from certified.data.columns.cells import Names
from certified.data.columns.frames import frame_rows
from certified.data.columns.rows import LABEL, Batch, Digest, Need, Rows, read
from certified.data.evidence.capacity import check_support
from certified.data.evidence.coding import coded_chunks, find_coding
from certified.data.evidence.dependence import warn_of_index
from certified.data.evidence.ids import is_index_name
from certified.data.evidence.summary import Coding
from certified.data.evidence.table import Array, Table
from certified.data.partitions import table_of
from certified.data.readers.columns import counts_up
from certified.data.readers.messages import quoted
from certified.data.readers.names import find_name
from certified.data.readers.numbers import is_number
from certified.data.sheets import with_label
from certified.errors import AssumptionError, InputError
from certified.pipeline.certificate import Certificate
from certified.pipeline.measurement import listed_model
from certified.pipeline.tables import TableVote
from certified.pipeline.workflows.proving import Worked, issue_workflow, stated_kl
from certified.pipeline.workflows.steps import Batches, rows_sample, step_of
from certified.system.caller import option, worded
from certified.system.files import PathLike

SEEN_BY = ("weights", "model", "nobody")
# Each loss is rounded up to a multiple of 2^−_BITS, and added up in two halves.
_BITS, _HALF = 60, 30
FIRST_LOSS = [Need("0", "0", True, "the losses")]


@spelt_out
@own_arithmetic
def certify_gibbs(
    votes: Any = None,
    labels: Any = None,
    weights: Any = None,
    *,
    prior: Any = None,
    losses: Any = None,
    classes: Any = None,
    seen_by: str = "weights",
    bundle: PathLike | None = None,
    **options: Unpack[Failing],
) -> Certificate:
    """Bound the Gibbs risk: the mean loss of a voter that is drawn afresh for each row.

    That is not the error of the weighted vote, which `certify_votes` bounds.
    votes, labels, weights, prior, classes: as in `certify_votes`. The loss is the error.
    losses: in place of votes and labels, each voter's loss in [0, 1], with a column for each.
    seen_by: "weights" declares that the voters and the prior were fixed before the rows were seen.
        With "model" the voters were grown on these rows, and `prior` covers all that could be.
    bundle: a folder to write for an auditor, with the rows.
    """
    study = read_workflow({**options, "seen_by": seen_by}, "certify_gibbs", *SEEN_BY)
    given = [value is not None for value in (votes, labels, losses)]
    if given == [True, True, False]:
        worked = gibbs_of_votes(TableVote(table_of(votes, labels), weights, prior, classes), study)
    elif given == [False, False, True] and classes is None:
        warn_of_index(losses)
        levels = getattr(getattr(losses, "index", None), "names", ())
        rows = frame_rows(losses, "losses", FIRST_LOSS)
        names = loss_columns(rows, [level for level in levels if level])
        worked = gibbs_of_losses(rows, names, weights, prior, study)
    else:
        raise InputError(
            "give either votes and their labels, or losses= with a column for each voter"
        )
    return issue_workflow(worked, bundle=bundle)


def gibbs_of_votes(vote: TableVote, study: Study) -> Worked:
    table, posterior = vote.table, _checked(vote.posterior(), study)
    support, given = posterior.weights.support, table.names
    names = [given[at].strip() for at in support] if given else []
    if not all(names) or len({*names}) < len(support):
        names = [f"voter {at}" for at in support]
    batches = partial(vote_batches, table, find_coding(table, vote.classes), support, names)
    return _worked(study, "error", posterior, with_label(names), batches)


def vote_batches(
    table: Table, coding: Coding, support: Sequence[int], names: Sequence[str]
) -> Iterator[Batch]:
    if coding.kind != "hard":
        raise InputError(f"these votes are not classes; give their {option('losses')} instead")
    for chunk in coded_chunks(table, coding):
        votes = np.asarray(chunk.votes)[:, support].T
        columns = {LABEL: chunk.labels} | dict(zip(names, votes, strict=True))
        named = {key: Names(codes, coding.classes) for key, codes in columns.items()}
        yield Batch(len(chunk.labels), named, {}, lambda row, key: key)


def loss_columns(rows: Rows, ignored: Sequence[str]) -> tuple[str, ...]:
    """All but an index, and those that are left out."""
    for name in (name for name in ignored if not find_name(name, rows.header)):
        raise InputError(f"{rows.name} has no column {quoted(name)} to leave out")
    left_out = {at for name in ignored for at in find_name(name, rows.header)}
    kept = (name for at, name in enumerate(rows.header) if at not in left_out)
    names = tuple(name for name in kept if not is_index_name(name))
    if rows.is_file and names and all(map(is_number, names)) and not counts_up(names):
        raise InputError(f"{rows.name} needs a header that names each voter, above the losses")
    if not names or find_name("label", names):
        remedy = worded(command="Leave it out with --ignore", python="Leave it out")
        problem = f"has a column of labels. {remedy}" if names else "has no column of losses"
        raise InputError(f"{rows.name} must hold only each voter's loss, but {problem}")
    return names


def gibbs_of_losses(
    rows: Rows, names: tuple[str, ...], weights: object, prior: object, study: Study
) -> Worked:
    # Only its width and names are read, to match the weights and the prior to the columns.
    header = Table(len(names), lambda: iter(()), names=None if rows.is_array else names)
    posterior = _checked(TableVote(header, weights, prior).posterior(), study)
    used = [names[at] for at in posterior.weights.support]
    return _worked(study, "given", posterior, used, partial(loss_batches, rows, used))


def loss_batches(rows: Rows, names: Sequence[str]) -> Iterator[Batch]:
    for batch, _ in read(rows, [Need(name, name, True, "a voter's loss") for name in names]):
        for name, cells in batch.numbers.items():
            if (outside := (cells < 0) | (cells > 1)).any():
                row = int(outside.argmax())
                raise InputError(
                    f"{batch.place(row, name)} is {float(cells[row])!r}, but a loss must lie in "
                    "[0, 1] on every input. Scale or clip it by limits that were fixed beforehand"
                )
        yield batch


def _checked(posterior: Posterior, study: Study) -> Posterior:
    if study.seen_by == "model" and posterior.prior.kind == "uniform":
        raise AssumptionError(
            "these voters were grown on these rows, so a uniform prior over the columns was not "
            f"fixed beforehand. Give {option('prior')} with each voter's mass among all voters "
            "that could have been grown"
        )
    check_support(posterior.weights)
    return posterior


def _worked(
    study: Study, loss: str, posterior: Posterior, columns: Sequence[str], batches: Batches
) -> Worked:
    digest, rows, total, weights = Digest(), 0, 0, posterior.weights
    labels = Counter[str]()
    for batch in batches():
        digest.add(batch)
        rows += batch.size
        total += sum(map(mul, weights.integers, _sums(batch)))
        labels.update(batch.names[LABEL].counts() if batch.names else {})
    if not rows:
        raise InputError("there are no rows")
    mean = Fraction(total, rows * weights.total << _BITS)
    if mean.denominator > 10**30:
        mean = Fraction(to_decimal(mean, 20, "upper"))
    statistic = GibbsLoss(rows, mean, stated_kl(lambda: posterior_kl(posterior)))
    sample: Sample = replace(rows_sample(rows), labels=dict(sorted(labels.items())))
    step = step_of(statistic, columns, digest, batches)
    return Worked(study, Gibbs(loss), [step], sample, listed_model(posterior))


def _sums(batch: Batch) -> list[int]:
    """Each voter's total loss, in units of 2^−_BITS."""
    if batch.names:
        labels, *votes = (column.codes for column in batch.names.values())
        return [int(np.count_nonzero(codes != labels)) << _BITS for codes in votes]
    units: Array = np.ceil(np.ldexp([*batch.numbers.values()], _BITS)).astype(np.int64)
    highs, lows = (half.sum(axis=1).tolist() for half in np.divmod(units, 2**_HALF))
    return [(high << _HALF) + low for high, low in zip(highs, lows, strict=True)]

"""The columns that a study reads, and the batches that bring them from one source or two."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import chain

from certified.claims.questions.metrics import metric_of
from certified.claims.questions.parts import Candidate, Question
from certified.claims.study import Study
from certified.data.columns.joining import Join
from certified.data.columns.rows import LABEL, Batch, Need, Raw, Rows, find_column, read
from certified.data.evidence.ids import is_id_name
from certified.data.readers.messages import note, quoted
from certified.data.readers.names import find_name
from certified.errors import InputError
from certified.system.caller import option

# The key of an id that both sources have and the study does not name. No column is named so.
_SHARED = " "


def output_of(study: Study, question: Question, way: Candidate) -> tuple[str, Fraction | None]:
    """The column of our model's outputs, and the threshold that cuts them, if any."""
    output = metric_of(question, study.columns.unit).output
    if output == "prediction" and isinstance(way, str):
        return way, None
    column = question.column or study.columns.score or "score"
    return column, way if output == "prediction" and isinstance(way, Fraction) else None


def outputs_of(study: Study) -> list[Need]:
    """What the model itself gives. Predictions come first, as a bare array holds the first."""
    found = {}
    for question in (question for question in study.questions if not question.column):
        for way in study.options:
            column, threshold = output_of(study, question, way)
            if threshold is None and metric_of(question, None).output == "prediction":
                hint = (
                    f"Name it with {option('prediction')}, or cut a score with {option('score')} "
                    f"and {option('threshold')}"
                )
                found[False, column] = Need(column, column, False, "the predictions", hint)
            else:
                hint = f"Name it with {option('score')}"
                found[True, column] = Need(column, column, True, "the scores", hint)
    return sorted(found.values(), key=lambda need: need.as_numbers)


def _named_by(question: Question) -> list[tuple[str, str]]:
    named = [("column", question.column), ("versus", question.versus), ("by", question.by)]
    named += [("where", column) for column, _ in question.where or ()]
    return [(key, column) for key, column in named if column]


def needs_of(study: Study) -> list[Need]:
    columns, needs, reads_labels = study.columns, outputs_of(study), False
    for place, question in enumerate(study.questions, 1):
        metric, claim = (
            metric_of(question, columns.unit),
            f"claim {place} ({quoted(question.name)})",
        )
        reads_labels |= metric.sees is not None
        for key, column in _named_by(question):
            numeric = key in ("column", "versus") and metric.output != "prediction"
            needs.append(Need(column, column, numeric, f"the {key} of {claim}"))
    needs += [
        Need(c, c, False, f"the {r}") for r, c in (("id", columns.id), ("unit", columns.unit)) if c
    ]
    if reads_labels:
        hint = f"Name it with {option('label')}, or give the labels apart with {option('labels')}"
        needs.append(Need(LABEL, columns.label or "label", False, "the labels", hint))
    first: dict[tuple[str, bool], Need] = {}
    return [need for need in needs if first.setdefault((need.key, need.as_numbers), need) is need]


def label_needs(study: Study) -> list[Need]:
    """What a source of labels may hold, the labels first."""
    outputs = outputs_of(study)
    return sorted((n for n in needs_of(study) if n not in outputs), key=lambda n: n.key != LABEL)


class Reader:
    """Reads the parts of the data in their order, and joins any second source to them."""

    def __init__(self, study: Study, parts: Iterable[Rows], labels: Sequence[Rows] = ()) -> None:
        self._study, self._given, self._labels = study, parts, labels
        left = iter(parts)
        self._first = next(left)
        self.parts = chain([self._first], left)
        self._own, self.readings = needs_of(study), list[str]()
        self._join = self._joined(labels[0]) if labels else None
        self.readings += [text for key, text in self._first.readings.items() if key in self._keys]

    def again(self) -> "Reader":
        """From the first row, if the parts were given as a list."""
        return Reader(self._study, self._given, self._labels)

    @cached_property
    def _keys(self) -> set[str]:
        return {need.key for need in self._own}

    def batches(self, rows: Rows, also: Sequence[str] = ()) -> Iterator[tuple[Batch, Raw]]:
        _refuse_own_labels(rows, self._own, self._study)
        for batch, raw in read(rows, self._own, also):
            yield (self._extended(self._join, batch) if self._join else batch), raw

    def finish(self) -> None:
        if self._join:
            self._join.finish()

    def _joined(self, other: Rows) -> Join | None:
        first, id = self._first, self._study.columns.id
        _refuse_shared_outputs(first, other, self._study)
        on = None if first.is_array or other.is_array else id
        theirs = [
            need
            for need in label_needs(self._study)
            if need.key == LABEL or (other.has(need.column) and not first.has(need.column))
        ]
        for need in label_needs(self._study):
            if need.key not in (LABEL, on) and first.has(need.column) and other.has(need.column):
                note(
                    f"the column {quoted(need.column)} is read from {first.name}, not {other.name}"
                )
        if not theirs and first.is_model:
            return None
        if not theirs:
            raise InputError(f"no claim reads anything from {other.name}; leave it out")
        self._own = [need for need in self._own if need not in theirs or need.key == on]
        theirs += [need for need in self._own if need.key == on and need not in theirs]
        if on is None:
            shared = (name for name in first.header if is_id_name(name) and other.has(name))
            check = [Need(_SHARED, name, False, "the id") for name in shared if name][:1]
            self._own, theirs = self._own + check, theirs + check
        if not first.is_model:
            how = "by position" if on is None else f"on the column {on}"
            self.readings.append(f"The labels were joined to the predictions {how}.")
        return Join(self._labels, theirs, on)

    def _extended(self, join: Join, batch: Batch) -> Batch:
        whole = join.extended(batch)
        if _SHARED not in batch.names:
            return whole
        if not (same := batch.names[_SHARED].same_as(whole.names[_SHARED])).all():
            row = int(same.argmin())
            raise InputError(
                f"{batch.place(row, _SHARED)} differs from {whole.place(row, _SHARED)}, so the "
                f"rows cannot be paired by position. Join them on that column with {option('id')}"
            )
        return replace(whole, names={k: v for k, v in whole.names.items() if k != _SHARED})


def _refuse_shared_outputs(first: Rows, other: Rows, study: Study) -> None:
    outputs = [need.column for need in outputs_of(study)]
    for place, question in enumerate(study.questions, 1):
        for key, column in _named_by(question):
            if find_name(column, outputs) and first.has(column) and other.has(column):
                raise InputError(
                    f"claim {place} ({quoted(question.name)}): {key} names {quoted(column)}, which "
                    f"is both an output of the model and a column of {other.name}. Rename that one"
                )


def _refuse_own_labels(rows: Rows, needs: Sequence[Need], study: Study) -> None:
    """Or its own outputs as another model's, under a name that is spelled a little differently."""
    for place, question in enumerate(study.questions, 1):
        own = output_of(study, question, next(iter(study.options)))[0]
        theirs = find_name(question.versus or own, rows.header)
        is_same = question.versus and theirs and theirs == find_name(own, rows.header)
        if is_same and not (study.candidates and study.candidates.predictions):
            claim = f"claim {place} ({quoted(question.name)})"
            raise InputError(f"{claim}: versus names this model's own column")
    for label in (need for need in needs if need.key == LABEL):
        outputs = [find_column(rows, need) for need in outputs_of(study)]
        if (column := find_column(rows, label)) in outputs:
            raise InputError(
                f"{rows.name}: the column {quoted(column)} is named as both the labels and the "
                f"model's output. If the labels are elsewhere, give them with {option('labels')}"
            )

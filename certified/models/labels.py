"""Matching the rows' labels with a model's classes."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from certified.core.exact.numbers import shown
from certified.data.evidence.cells import index_cells
from certified.data.evidence.classes import MAX_CLASSES, class_name, looks_missing, read_classes
from certified.data.evidence.spellings import Spellings
from certified.data.evidence.table import Array
from certified.errors import InputError
from certified.models.adapters.fitted import Fitted, is_booster, is_xgboost_classifier, some
from certified.models.adapters.pipelines import unwrap
from certified.system.caller import option


@dataclass(frozen=True)
class Labels:
    """`classes` are those of the evidence. `of_rows` and `of_outputs` are indices into them."""

    classes: tuple[str, ...]
    of_rows: Array
    of_outputs: Array

    def output_names(self) -> list[str]:
        return [self.classes[index] for index in self.of_outputs]

    def unknown(self) -> list[str]:
        known = set(self.output_names())
        return [name for name in self.classes if name not in known]


def named(values: Array, what: str, known: Collection[str] = ()) -> tuple[list[str], Array]:
    """The distinct class names among `values`, and each value's index into them."""
    cells = index_cells(values)
    names: dict[str, int] = {}
    codes = np.zeros(len(cells.values), dtype=np.intp)
    for index in cells.used():
        name = class_name(cells.values[index])
        if name is None or (looks_missing(name) and name not in known):
            raise InputError(
                f"{what} of row {cells.first(index)[0]} (from 0) is {shown(cells.values[index])}, "
                "which is not a class"
            )
        codes[index] = names.setdefault(name, len(names))
    return list(names), cells.translated(codes)


def check_spellings(spellings: Spellings, values: Array, what: str) -> None:
    cells = index_cells(values)
    spellings.check((cells.values[index] for index in cells.used()), what)


def labels_of_outputs(model: Fitted, classes: object) -> tuple[str, ...] | None:
    """The label that each of the model's classes stands for, if the model lists its classes."""
    own, names = output_names(model.outputs, None), output_names(model.outputs, classes)
    if own and names and _has_names(model, own, names):
        _refuse_moved_names(own, names)
    return names


def output_names(outputs: Sequence[object] | None, classes: object) -> tuple[str, ...] | None:
    if outputs is None:
        if classes is not None:
            raise InputError(f"this model has no classes_ to name; leave out {option('classes')}")
        return None
    if classes is None:
        return _own_names(outputs)
    if isinstance(classes, set | frozenset):
        raise InputError("classes must follow the order of the model's outputs, and a set has none")
    names = read_classes(classes, real=False)
    if len(names) != len(outputs):
        raise InputError(
            f"{option('classes')} lists {len(names)} names, but the model has {len(outputs)}"
        )
    return names


def is_numbered(model: Fitted) -> bool:
    return all(class_name(output) == str(at) for at, output in enumerate(model.outputs or ()))


def _own_names(outputs: Sequence[object]) -> tuple[str, ...]:
    first: dict[str, object] = {}
    for output in outputs:
        name = class_name(output)
        if name is None:
            raise InputError(f"the model has the class {shown(output)}, which cannot name a class")
        if name in first:
            raise InputError(
                f"the model's classes {shown(first[name])} and {shown(output)} would be read as "
                "one class; fit it with names that differ by more than their spelling"
            )
        first[name] = output
    return read_classes(first, real=False)


def _has_names(model: Fitted, own: Sequence[str], given: Sequence[str]) -> bool:
    """A Booster's outputs are only places. XGBoost's classifier insists on 0, 1, … as well."""
    if is_booster(model.model, "xgboost") or is_booster(model.model, "lightgbm"):
        return False
    final = unwrap(getattr(model.model, "best_estimator_", model.model)).final
    return not is_xgboost_classifier(final) or set(own) == set(given)


def _refuse_moved_names(own: Sequence[str], given: Sequence[str]) -> None:
    exact = set(own)
    folded = {name.casefold() for name in own}
    for before, after in zip(own, given, strict=True):
        alike = after.casefold() in folded and after.casefold() != before.casefold()
        if after != before and (after in exact or alike):
            raise InputError(
                f"{option('classes')} would count the model's prediction {before!r} as {after!r}, "
                f"which is another of its classes ({some(own)}). Leave it out if the labels use "
                "the model's names; otherwise code the labels as they were coded for training"
            )


def match_labels(labels: Array, outputs: Sequence[str], confirmed: bool) -> Labels:
    """A label that the model cannot give is an error, unless the two codings seem to differ."""
    names, indices = named(labels, "the label", outputs)
    unknown, unused = sorted({*names} - {*outputs}), {*outputs} - {*names}
    if len(unknown) == len(names) or (unknown and unused and not confirmed):
        raise InputError(
            f"the labels include {some(unknown)}, but the model's classes are "
            f"{some(list(outputs))}. Check the labels. If they were coded for training, give "
            f"{option('classes')} the label that each of the model's classes stood for, in order"
        )
    if unknown:
        logging.getLogger("certified").warning(
            "the model never predicts %s; rows with such a label count as errors", some(unknown)
        )
    classes = tuple(sorted({*names, *outputs}))
    if len(classes) > MAX_CLASSES:
        raise InputError(f"there are more than the limit of {MAX_CLASSES} classes")
    place = {name: index for index, name in enumerate(classes)}
    of_names, of_outputs = (np.array([place[name] for name in part]) for part in (names, outputs))
    return Labels(classes, of_names[indices], of_outputs)

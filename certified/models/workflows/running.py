"""A model's predictions, and the step that compares them with labels or with another model's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from certified.claims.contents import Source
from certified.claims.study import Study
from certified.claims.workflows import Compression, Selection, Workflow
from certified.data.evidence.table import Array
from certified.models.adapters.fitted import fitted
from certified.models.adapters.rows import Rows
from certified.models.studies import is_function, run_model, with_features
from certified.pipeline.workflows.compression import coded
from certified.pipeline.workflows.proving import Worked, model_of
from certified.pipeline.workflows.steps import Step, comparing, differences

PREDICTION = "prediction"


@dataclass(frozen=True)
class Run:
    """A model on some rows. `readings` say how its outputs became classes, if we decided that."""

    rows: Rows
    predictions: Array
    source: Source
    readings: tuple[str, ...]


def run(model: Any, rows: Rows, classes: Any = None, file: str | None = None) -> Run:
    """`model` is a fitted classifier or a function, and `file` the digest of its file."""
    known = model if is_function(model) else fitted(model)
    outputs, source = run_model(known, rows, comparing("label", PREDICTION), classes, file)
    output = outputs[PREDICTION]
    return Run(rows, output.values, source, tuple(filter(None, [output.reading])))


def worked_against(
    ran: Run, name: str, others: Array, study: Study, workflow: Workflow, first: Sequence[Step] = ()
) -> Worked:
    """The last step counts where the model differs from `others`, which "label" names if labels."""
    columns = {name: others, PREDICTION: ran.predictions}
    step, sample = differences(columns, (name, PREDICTION), labelled=name == "label")
    sample = replace(sample, readings=(*ran.readings, *sample.readings))
    sample, features = with_features(sample, ran.rows)
    return Worked(study, workflow, [*first, step], sample, model_of(ran.source), features=features)


def worked_by_occam(
    ran: Run, labels: Array, study: Study, workflow: Selection | Compression
) -> Worked:
    """The model's errors, with the bits that name it."""
    worked = worked_against(ran, "label", labels, study, workflow)
    bits = workflow.bits if isinstance(workflow, Compression) else 0
    return replace(worked, steps=[coded(worked.steps[0], bits)])

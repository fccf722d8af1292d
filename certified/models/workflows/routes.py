"""Which workflow a call with a fitted model asks for, if any, and measuring it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from certified.claims.contents import Contents
from certified.claims.options import read_workflow
from certified.claims.study import Study
from certified.claims.workflows import Compression, Selection
from certified.data.evidence.dependence import warn_of_dependence
from certified.errors import InputError
from certified.models.adapters.rows import checked_labels, checked_rows
from certified.models.workflows.running import run, worked_by_occam
from certified.models.workflows.selection import select
from certified.models.workflows.twin import through_twin
from certified.pipeline.workflows.compression import read_compression
from certified.pipeline.workflows.proving import Worked
from certified.system.caller import option


@dataclass(frozen=True)
class Route:
    """What the user gave besides the model and its rows, unread."""

    unlabelled: Any = None
    compressed: Any = None
    bits: Any = None

    def study(self, options: Mapping[str, Any]) -> Study | None:
        """None unless a workflow is asked for."""
        given = [option(name) for name, value in vars(self).items() if value is not None]
        if self.unlabelled is not None and given[1:]:
            raise InputError(f"{given[0]} and {given[1]} are two routes; choose one beforehand")
        if given:
            return read_workflow(options, given[0], "model")
        if options.get("seen_by") == "selection" and options.get("study") is None:
            return read_workflow(options, option("seen_by", "selection"), "selection")
        return None

    def measure(
        self, model: Any, X: Any, y: Any, study: Study, classes: Any, file: str | None = None
    ) -> Worked:
        """`file` is the digest of the model's file."""
        labels = checked_labels(y, rows := checked_rows(X))
        # A file's rows were looked at with the columns that the model does not get.
        warned = warn_of_dependence(rows, y) if file is None else ()
        worked = self._work(model, rows, labels, study, classes, file)
        return replace(worked, sample=worked.sample.with_readings(warned))

    def _work(
        self, model: Any, rows: Any, labels: Any, study: Study, classes: Any, file: str | None
    ) -> Worked:
        if study.seen_by == "selection":
            return select(model, rows, labels, study, classes, file)
        if self.unlabelled is not None:
            return through_twin(model, rows, labels, self.unlabelled, study, classes, file)
        workflow, files = read_compression(self.compressed, self.bits)
        worked = worked_by_occam(run(model, rows, classes, file), labels, study, workflow)
        return replace(worked, files=files)


def work_again(certificate: Contents, model: Any, X: Any, y: Any) -> Worked:
    """The count of errors behind a selection or a compression, from the model that it names."""
    workflow, source = certificate.workflow, certificate.model.source
    if not isinstance(workflow, Selection | Compression):
        raise InputError(
            "this certificate's tables come from more than one model, so they cannot be made again "
            f"from this one. Leave out {option('model')} and give the tables, which a bundle that "
            "is written with the certificate holds"
        )
    labels = checked_labels(y, rows := checked_rows(X))
    ran = run(model, rows, source and source.classes)
    return worked_by_occam(ran, labels, certificate.study, workflow)

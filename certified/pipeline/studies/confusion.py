"""The confusion matrix, which a report shows and no bound uses."""

from collections import Counter, defaultdict
from typing import cast

import numpy as np

from certified.claims.contents import OTHER, Contents
from certified.claims.questions.metrics import metric_of
from certified.claims.questions.parts import DEFAULT_POSITIVE, Candidate
from certified.claims.study import Study
from certified.data.columns.cells import Names
from certified.data.columns.outcomes import Outcomes
from certified.data.columns.rows import LABEL, Batch
from certified.pipeline.studies.needs import output_of
from certified.pipeline.studies.tallies import MOST_CONFUSED, Tallies


def count_confusion(study: Study, batch: Batch, tallies: Tallies) -> None:
    of_classes = [q for q in study.questions if metric_of(q, None).output == "prediction"]
    if not of_classes or not 0 < len(tallies.labels) <= MOST_CONFUSED:
        return
    labels, positive = batch.names[LABEL], study.columns.positive or DEFAULT_POSITIVE
    for candidate, way in enumerate(study.options):
        ours = Outcomes(batch, positive, *output_of(study, of_classes[0], way))
        if ours.threshold is None:
            predicted = batch.names[ours.output]
        else:
            predicted = Names(ours.flagged.view(np.uint8), [OTHER, positive])
        width = len(predicted.names)
        counts = np.bincount(labels.codes.astype(np.intp) * width + predicted.codes)
        for cell in np.flatnonzero(counts).tolist():
            names = labels.names[cell // width], predicted.names[cell % width]
            tallies.confusion[candidate, *names] += int(counts[cell])


def confusion_of(contents: Contents, tallies: Tallies) -> dict[str, dict[str, int]]:
    """Of the chosen candidate. Predictions of classes that label no row are counted together."""
    if len(tallies.labels) > MOST_CONFUSED:
        return {}
    study, matrix = contents.study, defaultdict[str, Counter[str]](Counter)
    chosen = list(study.options).index(cast(Candidate, contents.chosen))
    named = {*tallies.labels, study.columns.positive or DEFAULT_POSITIVE}
    for (candidate, label, prediction), rows in tallies.confusion.items():
        if candidate == chosen:
            matrix[label][prediction if prediction in named else OTHER] += rows
    return {label: dict(sorted(matrix[label].items())) for label in sorted(matrix)}

"""Signs that rows which are declared held out trained or stopped the model.

A model keeps few traces of its rows, so finding none shows nothing.
"""

import logging
from contextlib import suppress
from typing import Any

from certified.claims.study import Study
from certified.data.evidence.dependence import WARNING
from certified.data.evidence.table import Array
from certified.errors import CertifiedError
from certified.models.adapters.bags import drew_first_tree
from certified.models.adapters.fitted import Fitted, library_errors
from certified.models.adapters.rows import Rows
from certified.models.stopping import stop_of
from certified.models.stopping_rows import grew_first_tree, is_recorded, log_losses
from certified.system.caller import option


def warn_of_use(
    model: Fitted, rows: Rows, labels: Array | None, study: Study, classes: Any
) -> tuple[str, ...]:
    """Returns the warning, for the certificate."""
    if study.seen_by != "nobody" or not (sign := _sign(model, rows, labels, classes)):
        return ()
    finding = f"{sign}. Then they are not held out, and the bound may be false"
    logging.getLogger("certified").warning(
        "%s. Give other rows, or another %s", finding, option("seen_by")
    )
    return (f"{WARNING}{finding}.",)


def _sign(model: Fitted, rows: Rows, labels: Array | None, classes: Any) -> str | None:
    # A model that cannot be looked into this way is still certified.
    with suppress(CertifiedError), library_errors():
        if grew_first_tree(model, rows) or drew_first_tree(model.model, rows):
            return "these look like the model's training rows, as they fill its first tree alike"
        if (stop := stop_of(model.model)) and stop.is_early and labels is not None:
            losses = log_losses(model, rows, labels, classes)
            if losses is not None and is_recorded(losses.mean(), stop):
                return "these look like the rows that stopped the model, whose log loss it recorded"
    return None

"""`first-order` and `tandem`, with any number of classes."""

from certified.exports.coq import effort
from certified.exports.coq.line import Line, Proof
from certified.exports.coq.rules import weighted

ORDERS = {"first-order": 1, "tandem": 2}


def prove(line: Line) -> Proof:
    model, order = weighted.vote_of(line), ORDERS[line.certificate.rule]
    return Proof(
        module="Moments",
        fixed=weighted.FIXED,
        setting=weighted.SETTING,
        event=f"moment {order} margin P",
        valid="moment_valid",
        chosen=["Q"],
        model=weighted.slack_and_voters(model),
        numbers=[weighted.rows(line), weighted.margins(line)],
        observed=[*weighted.WEIGHTS, weighted.HAS_MARGINS],
        check=f"check_moment {order} rows delta slack voters histogram bound",
        sound="moment_line",
        conclusion="true_error D margin Q (Q2R slack) <= Q2R bound",
        seconds=lambda _: len(model.support) * effort.PER_LOGARITHM,
    )

"""The binomial bound. Chernoff's and Hoeffding's are never below it, so it proves them too."""

from certified.exports.coq import effort
from certified.exports.coq.line import Line, Proof
from certified.exports.coq.literals import define


def prove(line: Line) -> Proof:
    rows, errors, upper = line.summary.rows, line.summary.errors, line.side == "upper"
    event = "binomial" if upper else "binomial_lower"
    return Proof(
        module="Lines",
        fixed=["(wrong : Row -> Prop)"],
        event=f"{event} wrong",
        valid=f"{event}_valid",
        numbers=[define("rows", "Z", rows), define("errors", "Z", errors)],
        observed=["has_count S wrong rows errors"],
        check=f"check_{'holdout' if upper else 'lower'} rows delta errors bound",
        sound=f"{event}_line",
        conclusion="Pr D wrong <= Q2R bound" if upper else "Q2R bound <= Pr D wrong",
        seconds=lambda _: effort.tail_seconds(errors if upper else rows - errors),
    )

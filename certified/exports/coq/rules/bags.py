"""The out-of-bag theorem. One line stands for both of its entries."""

from certified.exports.coq import effort
from certified.exports.coq.line import Line, Proof
from certified.exports.coq.literals import define, rational
from certified.exports.coq.rules import weighted

ORDERS = {1: ("first-order", "a voter"), 2: ("tandem", "a pair of voters")}


def prove(line: Line) -> Proof:
    model, left, losses = weighted.vote_of(line), [], []
    for order, (entry, who) in ORDERS.items():
        stated = line.certificate.sample.out_of_bag[entry]
        left += [define(f"left{order}", "positive", stated.rows, f"The fewest rows left by {who}.")]
        losses += [define(f"loss{order}", "rational", rational(stated.loss))]
    return Proof(
        module="BagsChecker",
        fixed=[
            weighted.VOTER,
            "(drew : Voter -> nat -> bool) (margin : list Row -> Voter -> Row -> R)",
            weighted.PRIOR,
        ],
        setting=["is_discrete D", "are_bagged D drew margin", weighted.IS_PRIOR],
        event="fun D => both_orders_hold D drew margin P left1 left2",
        valid="bags_valid",
        chosen=["Q"],
        model=[*weighted.slack_and_voters(model), *left],
        numbers=losses,
        observed=[
            *weighted.WEIGHTS,
            *(f"has_bag_loss drew margin P Q {n} S left{n} loss{n}" for n in ORDERS),
        ],
        check="check_bags left1 loss1 left2 loss2 delta slack voters bound",
        sound="bags_line",
        conclusion="true_error D (margin S) Q (Q2R slack) <= Q2R bound",
        seconds=lambda _: len(ORDERS) * len(model.support) * effort.PER_LOGARITHM,
    )

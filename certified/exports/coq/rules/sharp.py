"""The sharp bound on a vote: with two classes from either side, and with many from above."""

from dataclasses import replace

from certified.exports.coq import effort, literals
from certified.exports.coq.line import Line, Proof
from certified.exports.coq.literals import define
from certified.exports.coq.rules import weighted

WITNESS = "The draws N, the threshold j and the prior on tuples. The theorem does not mention them."
WRONG = "Pairs (bin, count), for the margins of the rows that count as errors."
LEADS = "The same, for the lead of each other row over each class but its label."
CLASSES = "C label_index share"


def prove(line: Line) -> Proof:
    proof, summary = _two_classes(line), line.summary
    if line.side == "lower":
        return replace(
            proof,
            module="ClassesChecker",
            event="fun D => menu_holds_below D margin P",
            valid="sharp_lower_valid",
            observed=[*weighted.WEIGHTS, "has_histogram_above S (vote margin Q) histogram"],
            check="check_vote_lower rows delta slack voters histogram bound witness",
            sound="sharp_lower_line",
            conclusion="Q2R bound <= Pr D (fun x => vote margin Q x < - Q2R slack)",
        )
    if summary.wrong is None or summary.leads is None:
        return proof
    return replace(
        proof,
        module="ClassesChecker",
        fixed=[
            weighted.VOTER,
            "(C : nat) (label_index : Row -> nat) (share : Voter -> Row -> nat -> R)",
            weighted.PRIOR,
        ],
        setting=[f"are_class_voters D {CLASSES}", weighted.IS_PRIOR],
        event=f"fun D => many_classes_hold D {CLASSES} P",
        valid="classes_valid",
        numbers=[
            weighted.rows(line),
            literals.histogram("wrong", summary.wrong, WRONG),
            literals.histogram("leads", summary.leads, LEADS),
            _witness(line),
        ],
        observed=[
            *weighted.WEIGHTS,
            "size S = IZR rows",
            f"has_class_histograms {CLASSES} Q S wrong leads",
        ],
        check="check_classes rows delta slack voters wrong leads bound witness",
        sound="classes_line",
        conclusion=f"class_error D {CLASSES} Q (Q2R slack) <= Q2R bound",
    )


def _two_classes(line: Line) -> Proof:
    model, draws, prior = weighted.vote_of(line), line.witness["draws"], line.witness["prior"]
    return Proof(
        module="Lines",
        fixed=weighted.FIXED,
        setting=weighted.SETTING,
        event="fun D => whole_menu_holds D margin P",
        valid="sharp_valid",
        chosen=["Q"],
        model=weighted.slack_and_voters(model),
        numbers=[weighted.rows(line), weighted.margins(line), _witness(line)],
        observed=[*weighted.WEIGHTS, weighted.HAS_MARGINS],
        check="check_vote rows delta slack voters histogram bound witness",
        sound="sharp_line",
        conclusion="true_error D margin Q (Q2R slack) <= Q2R bound",
        seconds=lambda most: effort.sharp_seconds(
            model.support, len(line.summary.loss_terms()), min(draws, most), prior
        ),
    )


def _witness(line: Line) -> str:
    kind, strength = line.witness["prior"].capitalize(), line.witness["strength"]
    prior = kind if strength is None else f"{kind} {strength}"
    witness = f"({line.witness['draws']}, {line.witness['threshold']}, {prior})%Z"
    return define("witness", "Z * Z * prior_kind", witness, WITNESS)

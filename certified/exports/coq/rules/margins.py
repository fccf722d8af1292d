"""The margin theorems: the paper's (26) and its variants."""

from certified.exports.coq import effort, literals
from certified.exports.coq.line import Line, Proof
from certified.exports.coq.literals import define
from certified.exports.coq.rules import weighted

THEOREMS = {
    "schapire": "Schapire {voters}",
    "averaging-sqrt": "AveragingSqrt",
    "averaging": "Averaging",
    "averaging-binomial": "AveragingBinomial",
    "averaging-fixed": "AveragingFixed {draws}",
}
WITNESS = "The draws N, the threshold j if it is used, and the margin θ."


def prove(line: Line) -> Proof:
    model, draws = weighted.vote_of(line), line.witness["draws"]
    theorem = THEOREMS[line.certificate.rule].format(voters=model.voters, draws=draws)
    threshold, margin = line.witness.get("threshold", 0), literals.rational(line.witness["margin"])
    witness = f"({draws}%Z, {threshold}%Z, ({margin})%Q)"
    return Proof(
        module="MarginsChecker",
        fixed=weighted.FIXED,
        setting=weighted.SETTING,
        event="fun D => margin_theorem_holds D margin theorem P",
        valid="margins_valid",
        chosen=["Q"],
        model=[define("theorem", "margin_theorem", theorem), literals.voters(model.support)],
        numbers=[
            weighted.rows(line),
            weighted.margins(line),
            define("witness", "Z * Z * rational", witness, WITNESS),
        ],
        observed=[*weighted.WEIGHTS, weighted.HAS_MARGINS],
        check="check_margins theorem rows delta voters histogram bound witness",
        sound="margins_line",
        conclusion="true_error D margin Q 0 <= Q2R bound",
        seconds=lambda most: effort.sharp_seconds(
            model.support, len(line.summary.margins), min(threshold, most), "product"
        ),
    )

"""The twin and the carry-over: a base's theorem, followed by rows on which two models differ."""

import re
from collections.abc import Sequence

from certified.claims.contents import Contents
from certified.claims.workflows import CarryOver
from certified.exports.coq import effort
from certified.exports.coq.literals import define, rational
from certified.exports.coq.source import Export, Theorem, arithmetic, body, bound_names, substituted
from certified.exports.coq.workflows import count_of, says, stated

ERROR = re.compile(r"((?:(?!forall|->).)+) <= Q2R upper")
SAMPLES = "The sample is the rows of the base, and then the unlabelled rows. "
TWIN = (
    SAMPLES
    + "The twin is fixed by the rows that it was fitted on, and the model may read all others."
)
CARRIED = (
    SAMPLES + "Both models may read the former, and the old one errs at most as the base says."
)
ASSUMED = "the proof of the base certificate, whose claim is a hypothesis"


def twin(certificate: Contents) -> Export:
    count, event = count_of(certificate), certificate.events[0]
    wrong = "(fun x => twin x <> truth x)"
    theorem = Theorem(
        fixed=["Class", "(truth twin : Row -> Class)"],
        rows=count.rows,
        good=f"binomial {wrong} D (Q2R delta)",
        observed=[f"has_count S {wrong} rows errors"],
        conclusions=[f"Pr D {wrong} <= Q2R upper"],
        is_likely="ledger_is_valid ltac:(apply binomial_valid)",
        follows=["eapply binomial_line; [exact arithmetic | exact likely | eassumption]."],
    )
    numbers = [*_claim(event.delta, event.bound), define("rows", "Z", count.rows)]
    blocks = [
        "\n".join([*numbers, define("errors", "Z", count.hits)]),
        arithmetic("arithmetic", "check_holdout rows delta errors upper"),
    ]
    base = Export("", ["Lines"], blocks, theorem, seconds=lambda _: effort.tail_seconds(count.hits))
    return _after(
        certificate, base, TWIN, ["(model : list Row -> Row -> Class)"], "twin", "model {}", "truth"
    )


def carry_over(certificate: Contents, route: CarryOver, base: Export | None) -> Export:
    """`base` is None if Coq does not cover it."""
    if base is None or not ERROR.fullmatch(base.theorem.conclusions[0]):
        base = _assumed(route)
    # A base that was carried over itself has taken these names.
    mark = "'" * sum(name.startswith("old") for name in bound_names(base.theorem.fixed))
    kind, truth, old, new = (name + mark for name in ("Label", "truth_of", "old", "new"))
    fixed = [kind, f"({truth} : Row -> {kind})", f"({old} {new} : list Row -> Row -> {kind})"]
    return _after(certificate, base, CARRIED, fixed, f"{old} {{}}", f"{new} {{}}", truth)


def _claim(delta: str, upper: str) -> list[str]:
    return [
        define("delta", "rational", rational(delta)),
        define("upper", "rational", rational(upper)),
    ]


def _assumed(route: CarryOver) -> Export:
    rows = route.base["evidence"].get("units", route.base["evidence"]["rows"])
    theorem = Theorem(
        fixed=["(base_holds : list Row -> Prop)", "(base_error : list Row -> R)"],
        setting=[f"with_confidence D (Z.to_nat {rows}) (Q2R delta) base_holds"],
        rows=rows,
        good="base_holds",
        observed=["(base_holds S -> base_error S <= Q2R upper)"],
        conclusions=["base_error S <= Q2R upper"],
        is_likely="assumption",
        follows=["auto."],
    )
    return Export(
        "", [], ["\n".join(_claim(route.base_delta, route.base_upper))], theorem, [ASSUMED]
    )


def _after(
    certificate: Contents,
    base: Export,
    remark: str,
    fixed: Sequence[str],
    old: str,
    new: str,
    truth: str,
) -> Export:
    """`old` and `new` are the models, with braces for the base's rows if they may read them."""
    count, event, inner = count_of(certificate, -1), certificate.events[-1], base.theorem
    text, before = body(base, "Lemma"), f"(first {inner.rows} S)"
    module = "Base" + "'" * len(re.findall(r"^Module ", text, re.M))
    # The names of a base's own base start with that of its module.
    defined = {
        name: f"{module}.{name}"
        for name in re.findall(r"^(?:Definition|Module) ([\w']+)", text, re.M)
    }
    on_its_rows = defined | {"S": before}

    def errs(model: str) -> str:
        return f"Pr D (fun x => {model.format(before)} x <> {truth} x)"

    def differ(rows: str) -> str:
        return f"(fun x => {new.format(rows)} x <> {old.format(rows)} x)"

    base_error = substituted(ERROR.findall(inner.conclusions[0])[0], on_its_rows)
    given = " ltac:(assumption)"
    theorem = Theorem(
        remark=remark,
        fixed=[*(substituted(binder, defined) for binder in inner.fixed), *fixed],
        setting=[substituted(hypothesis, defined) for hypothesis in inner.setting],
        rows=inner.rows + count.rows,
        good=f"followed_by {inner.rows} ({substituted(inner.good, defined)})"
        f" (fun S => binomial {differ('S')} D (Q2R own_delta))",
        chosen=inner.chosen,
        observed=[
            *(substituted(hypothesis, on_its_rows) for hypothesis in inner.observed),
            *[f"{errs(old)} <= {base_error}"] * (errs(old) != base_error),
            f"has_count (after {inner.rows} S) {differ(before)} rows differences",
        ],
        conclusions=[f"{errs(new)} <= Q2R upper"],
        opening=f"destruct ({module}.certificate Row D {' '.join(bound_names(inner.fixed))}"
        f"{given * len(inner.setting)}) as [early proved].",
        is_likely="exact (carry_over_valid _ _ _ _ _ _ _ _ _ shares early)",
        follows=[
            f"specialize (proved {' '.join(['_', *bound_names(inner.chosen)])} (proj1 likely)"
            f"{given * len(inner.observed)}).",
            "eapply carry_over_line; [exact arithmetic | exact (proj2 likely) | eassumption|].",
            "first [exact proved | eapply Rle_trans; [eassumption | apply proved]].",
        ],
    )
    numbers = [
        stated(certificate, rows=count.rows, differences=count.hits),
        define("own_delta", "rational", rational(event.delta)),
        define("disagreement_bound", "rational", rational(event.bound)),
    ]
    follows = (
        f"check_follows {inner.rows} rows {theorem.rows} {module}.{inner.delta} own_delta delta"
    )
    adds_up = f"check_carry_over rows own_delta differences {module}.upper disagreement_bound upper"
    blocks = [f"Module {module}.\n\n{text}\n\nEnd {module}.", "\n".join(numbers)]
    condition = (
        "\n    That is only if the old certificate holds, which is assumed and not proved here."
    )
    return Export(
        says(certificate) + condition * (ASSUMED in base.left_out),
        [*base.modules, "Workflows"],
        [*blocks, arithmetic("shares", follows), arithmetic("arithmetic", adds_up)],
        theorem,
        base.left_out,
        lambda most: base.seconds(most) + effort.tail_seconds(count.hits),
        base.draws,
    )

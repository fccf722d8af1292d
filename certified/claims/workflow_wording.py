"""A workflow's certificate in plain sentences. Every bound is rounded toward its safe side."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple, cast

from certified.claims import formats, study_wording, wording
from certified.claims.contents import Contents, Event
from certified.claims.study import TRUE_ERROR
from certified.claims.wording import bullets, counted, percent, printable, wrapped
from certified.claims.workflows import CarryOver, Compression, Gaussian, Gibbs, Selection, Twin
from certified.core.exact.rounding import to_text
from certified.core.statistics import Count, GibbsLoss, Losses

_MOST_RANGES = 5


class Term(NamedTuple):
    """One step toward the claim: what it bounds, what was seen, and its bound."""

    quantity: str
    seen: str
    bound: str


def base_of(certificate: Contents) -> Contents | None:
    workflow = certificate.workflow
    return formats.decode(dict(workflow.base)) if isinstance(workflow, CarryOver) else None


def terms(certificate: Contents) -> list[Term]:
    first, last = certificate.events[0], certificate.events[-1]
    match certificate.workflow:
        case Twin():
            return [
                _count("The twin's error", first, "held-out rows"),
                _count("The chance that the twin and the model differ", last, "unlabelled rows"),
            ]
        case CarryOver(base_delta=delta, base_upper=upper):
            old = Term(
                "The old model's error", f"certified at δ = {delta}", percent(Fraction(upper))
            )
            return [old, _count("The chance that the two models differ", last, "unlabelled rows")]
        case Gaussian(draws=draws, batch=batch):
            mean, rows = cast(Losses, first.sample).mean, certificate.sample.rows
            seen = f"{percent(mean)} in {draws:,} draws, each on {batch:,} rows"
            sampled = Term(f"The mean loss on the {rows:,} rows", seen, percent(first.bound.exact))
            return [
                sampled,
                Term(
                    "The Gibbs risk", f"that bound, with {_nats(last)}", percent(last.bound.exact)
                ),
            ]
        case Gibbs():
            loss = cast(GibbsLoss, last.sample)
            seen = f"{percent(loss.mean)} on {loss.rows:,} rows, with {_nats(last)}"
            return [Term("The Gibbs risk", seen, percent(last.bound.exact))]
    return [_count("The model's error", last, "rows")]


def _count(quantity: str, event: Event, rows: str) -> Term:
    count = cast(Count, event.sample)
    seen = counted(count.hits, count.rows).replace("rows", rows)
    return Term(quantity, seen, percent(event.bound.exact))


def _nats(event: Event) -> str:
    kl = max(cast(GibbsLoss, event.sample).kl, Fraction(1, 1000))
    return f"a KL of at most {to_text(kl, 5, 'upper')} nats"


def explanation(certificate: Contents) -> str:
    """Why the claim follows, and what was decided or paid for."""
    match certificate.workflow:
        case Selection(models=models, chosen=chosen, name=name, rounds=rounds):
            which = printable(name) if name else f"the one at position {chosen}, from 0"
            parts = [f"one of {models:,} models ({which})"] * (models > 1)
            parts += [f"the number of rounds ({rounds:,})"] if rounds else []
            price = to_text(certificate.events[0].options.exact, 4, "upper")
            return (
                f"The rows chose {' and '.join(parts)}. To pay for that, δ is divided by {price}."
            )
        case Compression(bits=bits, file=file):
            size = (
                "The model's file has"
                if file
                else "No file shows it, but the model is declared to take"
            )
            return (
                f"{size} {bits:,} bits, which is {-(-bits // 8):,} bytes. Each bit halves δ, and "
                "their number is paid for too."
            )
        case Twin(fitted_rows=rows):
            return (
                "A twin with the model's settings, and the seed 0 where they set none, was fitted "
                f"on {rows:,} of the labelled rows, picked at random in a fixed way. The model "
                "errs only where the twin errs or the two differ, so the two bounds add up."
            )
        case CarryOver():
            return (
                "The new model errs only where the old one errs or the two differ, so the two "
                "bounds add up, and so do their δ."
            )
        case Gibbs(loss=loss):
            model, kind = (
                certificate.model,
                "the error" if loss == "error" else "the one that was given",
            )
            return (
                f"For each row, one of {len(model.support):,} voters is drawn afresh by its "
                f"weight. This is not a bound on their weighted vote. The loss is {kind}."
            )
    own = cast(Gaussian, certificate.workflow)
    grid = f" Of {own.priors:,} priors, the one at position {own.chosen}, from 0, is used."
    return (
        f"For each row, {own.weights:,} weights are drawn afresh. This is not a bound on the "
        f"network with the mean weights. The prior saw {_prior_rows(own)}.{grid * (own.priors > 1)}"
    )


def _prior_rows(own: Gaussian) -> str:
    if not own.prior_rows:
        return "none of the rows"
    runs = [f"{start:,} to {end - 1:,}" for start, end in own.prior_ranges or ()]
    places = ", ".join(runs) if 0 < len(runs) <= _MOST_RANGES else None
    where = (
        f"{places}, from 0"
        if places
        else f"whose positions have the digest {own.prior_digest[:16]}…"
    )
    return f"{own.prior_rows:,} rows ({where}), which are left out"


def cautions(certificate: Contents) -> Iterator[str]:
    yield from wording.doubts(certificate)
    if certificate.upper.exact == 1:
        tip = "More rows, or a closer prior, would help."
        if isinstance(certificate.workflow, Compression):
            tip = f"It needs far fewer bits than rows. {wording.twin_advice()}"
        elif certificate.quantity is TRUE_ERROR:
            tip = "More rows, or a better model, would help."
        yield f"That is vacuous: it holds for every model. {tip}"
    elif warning := wording.baseline(certificate):
        yield f"Note that {warning}."


def readings(certificate: Contents) -> Iterator[str]:
    """What was decided in reading the rows."""
    names = certificate.events[0].columns
    if isinstance(certificate.workflow, Gibbs):
        voters = names[certificate.workflow.loss == "error" :]
        if len(voters) > 1:
            sentence = wording.voters_sentence(voters, [1] * len(voters))
            yield sentence.replace("\n", " ").replace("voted", "have weight", 1)
    elif not certificate.model.source:
        one, other = map(printable, names)
        role = (
            "The old model's predictions" if certificate.study.seen_by == "nobody" else "The labels"
        )
        yield f"{role} are the column {one}, and the certified predictions the column {other}."
    yield from map(printable, certificate.sample.readings)


def assumptions(certificate: Contents) -> Iterator[str]:
    """What must be true, and no program can check."""
    yield "All rows were drawn independently from the distribution that the model will meet."
    yield from _of_route(certificate)
    yield "δ, this route and these rows were not picked after seeing the bound that they give."
    yield "A prediction for a row depends on no other row."
    if base := base_of(certificate):
        inherited = assumptions if base.workflow else wording.assumptions
        for sentence in (study_wording.assumptions if base.study.questions else inherited)(base):
            yield f"Of the old certificate: {sentence}"


def _of_route(certificate: Contents) -> Iterator[str]:
    apart = (
        "The unlabelled rows played no part in training, distilling, calibrating or choosing "
        "either model."
    )
    match certificate.workflow:
        case Selection(models=models):
            yield (
                "These rows only chose the model or its rounds. They are not the training rows, no "
                "setting or preprocessing was tuned on them, and the model was not refitted with "
                "them."
            )
            if models > 1:
                yield (
                    "The list holds every model that they were tried on, and neither its length "
                    "nor its members depend on them."
                )
        case Compression():
            yield (
                "A decoder that was fixed before these rows were seen rebuilds this very model "
                "from those bits alone: its structure, weights, preprocessing and classes."
            )
        case Twin():
            yield (
                "Whatever was learnt from the labelled rows is learnt inside the estimator's fit. "
                "Its settings, the features and any scaling or resampling outside it were fixed "
                "without them. A search's best_estimator_ does not meet this, but the search "
                "itself does."
            )
            yield apart
        case CarryOver():
            yield apart
            yield "The old predictions are those of the model that the old certificate is about."
            if cast(Contents, base_of(certificate)).quantity is not TRUE_ERROR:
                yield "Each of them came from a draw of its own, and the old loss is the error."
        case Gibbs():
            yield wording.who_saw_the_voters(certificate)
            yield "The loss was fixed beforehand, and lies in [0, 1] on every input."
        case Gaussian(attempts=attempts):
            yield (
                "The priors, the loss, any preprocessing and all of the network but its random "
                "weights were fixed without the other rows. The loss lies in [0, 1] on every input."
            )
            tries = (
                "No other prior or posterior is" if attempts == 1 else f"At most {attempts:,} are"
            )
            yield f"{tries} tried on these rows, to keep the one with the best bound."
            yield "NumPy's pseudo-random numbers stand for exact, independent draws."


def summary_text(certificate: Contents) -> str:
    lines = [
        wrapped(text) for text in (wording.claim_sentence(certificate), *cautions(certificate))
    ]
    lines += ["", wrapped(explanation(certificate))]
    lines += bullets(
        f"{name}: {seen}, so at most {bound}." for name, seen, bound in terms(certificate)
    )
    lines += [*bullets(readings(certificate), ""), f"Theorems: {certificate.rule}."]
    lines += [*study_wording.pinned(certificate), "", "This assumes:"]
    return "\n".join([*lines, *bullets(assumptions(certificate))])

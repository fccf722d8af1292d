"""The rules of proof."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from sympy import Expr, S, Symbol, oo

from certified.errors import InputError
from certified.lemmas.cells import cells
from certified.lemmas.clock import limited_to
from certified.lemmas.covering import cover, is_box
from certified.lemmas.domain import Domain, Range, check_claim, integers, others_than
from certified.lemmas.expressions import exact
from certified.lemmas.goal import Goal, Line
from certified.lemmas.points import Point, exact_signs_at, find_witness, points_of
from certified.lemmas.signs import NOT_NEGATIVE, POSITIVE, ZERO, Signs
from certified.lemmas.steps import WORDS, by_covering, by_induction, by_signs
from certified.lemmas.verdict import Reach, UndecidedError, Verdict

_RELATIONS = {"=": ZERO, "<=": NOT_NEGATIVE, "<": POSITIVE}
_WORDS = {ZERO: "equal to", NOT_NEGATIVE: "at most", POSITIVE: "less than"}
_DENIALS = {ZERO: "different from", NOT_NEGATIVE: "above", POSITIVE: "not below"}
_MOST_DERIVATIVES = 3
_NO_POINT = "no point of the domain was found; it may be empty"
SECONDS = 10


def identity(left: Expr, right: Expr, domain: Domain | None = None) -> Verdict:
    """Both sides are defined, and equal, at every point of `domain`."""
    left, right, domain = _read(left, right, domain)
    goal = Goal(left, right, tuple(domain.items()))
    line = Line(0, goal, WORDS[by_signs], is_identity=True)
    return _decide(goal, ZERO, lambda: _by_algebra(left, right, ZERO, domain), line)


def inequality(
    smaller: Expr,
    larger: Expr,
    domain: Domain | None = None,
    *,
    strict: bool = False,
    along: Symbol | None = None,
    start: Expr | None = None,
    using: Iterable[Verdict] = (),
    seconds: float = SECONDS,
) -> Verdict:
    """Both sides are defined, and smaller ≤ larger (< if `strict`), at every point of `domain`.

    The kit looks for a proof and for a counterexample, for about `seconds` of processor time. The
    proof may rest on the proved inequalities in `using`.

    With `along` and `start`, the proof is that the claim holds where that variable equals `start`,
    and that the gap grows as it moves away. If that fails on a box, a covering is tried.
    """
    smaller, larger, domain = _read(smaller, larger, domain)
    goal, facts = Goal(smaller, larger, tuple(domain.items()), strict), _facts(using)
    if not (isinstance(seconds, int | float) and seconds > 0):
        raise InputError(f"seconds must be a positive number, got {seconds!r}")
    if (along is None) != (start is None):
        raise InputError("give both along= and start=, or neither")
    if along is None:
        with limited_to(seconds):
            return _unaided(goal, facts)
    start = exact(start)
    check_claim([start], others_than(along, domain))
    if domain[along].whole:
        raise InputError(f"a derivative needs a real variable, but {along} is an integer")

    def prove() -> None:
        _check_start(domain, along, start)
        _by_derivative(smaller, larger, goal.allowed, domain, along, start, _MOST_DERIVATIVES)

    words = f"the gap grows as {along} moves away from {{0}}"
    return _decide(goal, goal.allowed, prove, Line(0, goal, words, (start,)))


def induction(
    left: Expr, relation: str, right: Expr, domain: Domain, *, on: Symbol, factor: Expr = 1
) -> Verdict:
    """left = right or left <= right, by induction on the integer `on` from the start of its range.

    The step shows that the gap right − left at n + 1 is equal to, or at least, `factor` times the
    gap at n.
    """
    left, right, domain = _read(left, right, domain)
    if relation not in ("=", "<="):
        raise InputError(f'the relation must be "=" or "<=", got {relation!r}')
    allowed, factor, others = _RELATIONS[relation], exact(factor), others_than(on, domain)
    check_claim([factor], domain)
    span = domain[on]
    if not span.whole or span.low == -oo:
        raise InputError(f"induction needs {on} to range over integers(low) or integers(low, high)")

    def prove() -> None:
        _check_defined(left, right, domain)
        gap = right - left
        _by_algebra(S.Zero, gap.xreplace({on: span.low}), allowed, others, "in the base case, ")
        steps = {**others, on: integers(span.low, span.high - 1)}
        if allowed != ZERO:
            _by_algebra(S.Zero, factor, NOT_NEGATIVE, steps, "for the factor, ")
        _by_algebra(factor * gap, gap.xreplace({on: on + 1}), allowed, steps, "in the step, ")

    goal = Goal(left, right, tuple(domain.items()))
    line = Line(0, goal, WORDS[by_induction], (on,), is_identity=allowed == ZERO)
    return _decide(goal, allowed, prove, line, "induction")


def counterexample(left: Expr, relation: str, right: Expr, at: Mapping[Symbol, Expr]) -> Verdict:
    """Proved if both sides are defined at the point `at`, and the relation is false there."""
    if relation not in _RELATIONS:
        raise InputError(f'the relation must be "=", "<=" or "<", got {relation!r}')
    point = {variable: exact(value) for variable, value in at.items()}
    if not all(value.is_Rational for value in point.values()):
        raise InputError(f"a counterexample must be a rational point, got {point}")
    spans = {x: Range(value, value, True, True, value.is_Integer) for x, value in point.items()}
    left, right, _ = _read(left, right, spans)
    try:
        known = exact_signs_at(left, right, point)
    except UndecidedError as error:
        return Verdict("undecided", "counterexample", str(error))
    if not known & _RELATIONS[relation]:
        return Verdict("proved", "counterexample", witness=point)
    if known <= _RELATIONS[relation]:
        return Verdict("refuted", "counterexample", "the relation holds there", point)
    return Verdict("undecided", "counterexample", "the two sides are too close to tell apart")


def _read(left: Expr, right: Expr, domain: Domain | None) -> tuple[Expr, Expr, Domain]:
    sides, domain = (exact(left), exact(right)), {} if domain is None else domain
    check_claim(sides, domain)
    return *sides, domain


def _facts(using: Iterable[Verdict]) -> list[Goal]:
    facts = []
    for verdict in [using] if isinstance(using, Verdict) else using or ():
        if not isinstance(verdict, Verdict) or not verdict or verdict.claim is None:
            raise InputError(f"using= takes the verdicts of proved inequalities, got {verdict}")
        facts.append(verdict.claim)
    return facts


def _proved(goal: Goal, lines: tuple[Line, ...], reach: Reach = "all values") -> Verdict:
    return Verdict("proved", reach, claim=None if lines[0].is_identity else goal, lines=lines)


def _refuted(allowed: Signs, witness: Point, reach: Reach = "all values") -> Verdict:
    return Verdict("refuted", reach, f"the left side is {_DENIALS[allowed]} the right", witness)


def _decide(
    goal: Goal,
    allowed: Signs,
    prove: Callable[[], None],
    line: Line,
    reach: Reach = "all values",
    covering: bool = True,
) -> Verdict:
    """By one method, and then by a few points. An identity comes as the goal left ≤ right."""
    left, right, domain = goal.smaller, goal.larger, goal.domain
    if next(points_of(domain), None) is None:
        return Verdict("undecided", reach, _NO_POINT)
    try:
        prove()
        return _proved(goal, (line,), reach)
    except UndecidedError as error:
        undecided = Verdict("undecided", reach, str(error))
    if (witness := find_witness(left, right, allowed, domain)) is not None:
        return _refuted(allowed, witness, reach)
    if allowed == ZERO or not covering or not is_box(domain):
        return undecided
    try:
        witness = cover(left, right, allowed, domain)
    except UndecidedError as error:
        return replace(undecided, reason=f"{undecided.reason}, and {error}")
    if witness is None:
        return _proved(goal, (Line(0, goal, WORDS[by_covering]),))
    return _refuted(allowed, witness, reach)


def _unaided(goal: Goal, facts: list[Goal]) -> Verdict:
    def prove() -> None:
        _by_algebra(goal.smaller, goal.larger, goal.allowed, goal.domain)

    first = _decide(goal, goal.allowed, prove, Line(0, goal, WORDS[by_signs]), covering=False)
    if first.status != "undecided" or first.reason == _NO_POINT:
        return first
    # The search needs NumPy and SciPy, which a script of plain steps should not wait for.
    from certified.lemmas.deciding import proof_or_witness

    try:
        found = proof_or_witness(goal, facts)
    except UndecidedError as error:
        return Verdict("undecided", reason=str(error))
    if isinstance(found, dict):
        return _refuted(goal.allowed, found)
    by_steps = any(line.words == WORDS[by_induction] for line in found)
    return _proved(goal, found, "induction" if by_steps else "all values")


def _by_algebra(left: Expr, right: Expr, allowed: Signs, domain: Domain, place: str = "") -> None:
    # Each side is evaluated alone, since right − left could cancel a part that is undefined.
    for cell in cells(domain):
        known = cell.algebra.sign(cell.value(right) - cell.value(left))
        if not known <= allowed and not cell.sign(right - left) <= allowed:
            raise UndecidedError(f"{place}could not show that {left} is {_WORDS[allowed]} {right}")


def _check_defined(left: Expr, right: Expr, domain: Domain, smooth_in: Symbol = None) -> None:
    for cell in cells(domain, smooth_in):
        cell.value(left)
        cell.value(right)


def _check_start(domain: Domain, x: Symbol, start: Expr) -> None:
    span, others = domain[x], others_than(x, domain)
    _check_defined(start, S.Zero, others)
    place = "for the start to be in the range, "
    if span.low != -oo:
        _by_algebra(span.low, start, NOT_NEGATIVE if span.has_low else POSITIVE, others, place)
    if span.high != oo:
        _by_algebra(start, span.high, NOT_NEGATIVE if span.has_high else POSITIVE, others, place)


def _by_derivative(
    left: Expr, right: Expr, allowed: Signs, domain: Domain, x: Symbol, start: Expr, depth: int
) -> None:
    """The mean value theorem. Whatever the kit finds defined is also continuous in x."""
    span, others, gap = domain[x], others_than(x, domain), right - left
    _check_defined(left, right, domain)
    _by_algebra(S.Zero, gap.xreplace({x: start}), allowed, others, f"at {x} = {start}, ")
    for side, low, high in ((-1, span.low, start), (1, start, span.high)):
        if low == high:
            continue
        inside = {**others, x: Range(low, high, has_low=False, has_high=False)}
        _check_defined(left, right, inside, smooth_in=x)
        slope = side * gap.diff(x)
        try:
            _by_algebra(S.Zero, slope, NOT_NEGATIVE, inside, "for the derivative, ")
        except UndecidedError:
            if depth == 1:
                raise
            from_start = {**others, x: Range(low, high, has_low=side > 0, has_high=side < 0)}
            _by_derivative(S.Zero, slope, NOT_NEGATIVE, from_start, x, start, depth - 1)

"""Whether the given files have a workflow's digests, and give its samples."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

from .basics import File, Invalid, Json, Unreadable, require
from .cells import DAMAGE, csv_lines
from .events import is_nonnegative
from .intervals import DOWN, UP, Interval, enclose, ln
from .records import Record, part_records
from .samples import GRID


def losses_in(row: Record) -> list[float]:
    require(all(0 <= x <= 1 for x in row.numbers.values()), "a loss is outside [0, 1]")
    return list(row.numbers.values())


def mean_loss(rows: Iterable[Record], support: list[Json]) -> tuple[int, Fraction]:
    """The number of rows, and a drawn voter's mean loss with each rounded up to 2⁻⁶⁰."""
    count, sums = 0, [0] * len(support)
    for count, row in enumerate(rows, 1):  # noqa: B007
        losses = [name != row.label for name in row.names.values()] or losses_in(row)
        sums = [part + math.ceil(loss * 2**60) for part, loss in zip(sums, losses, strict=True)]
    weights = [Fraction(voter["weight"]) for voter in support]
    weighted = sum(weight * part for weight, part in zip(weights, sums, strict=True))
    return count, Fraction(weighted, max(count, 1) * sum(weights) * 2**60)


def gaussian_nats(rows: Iterable[Record]) -> tuple[int, Interval]:
    """The number of weights, and at least Σ (r² + z² − 1)/2 − ln r.

    r is the ratio of the standard deviations, and z the gap of the means in the prior's.
    """
    count, squares, ratios = 0, Decimal(0), Decimal(1)
    for count, row in enumerate(rows, 1):  # noqa: B007
        mean, std, centre, scale = map(Decimal, row.numbers.values())
        require(std > 0 < scale, "a standard deviation is not above 0")
        gap = UP.divide(UP.subtract(max(mean, centre), min(mean, centre)), scale)
        ratio = UP.divide(std, scale)
        squares = UP.fma(gap, gap, UP.fma(ratio, ratio, squares))
        ratios = DOWN.multiply(ratios, DOWN.divide(std, scale))
    return count, (enclose(squares) - count) / 2 - ln(ratios)


def gives_sample(certificate: Json, sample: Json, rows: Iterable[Record]) -> bool:
    if "bins" in sample:  # only for: gaussian
        bins = Counter(math.ceil(loss * GRID) for row in rows for loss in losses_in(row))
        return bool(sample["bins"] == sorted(map(list, bins.items())))
    if "posterior" in certificate:  # only for: gibbs
        count, mean = mean_loss(rows, certificate["posterior"]["support"])
        return bool(count == sample["rows"] and mean <= Fraction(sample["mean"]))
    if "kl" in sample:  # only for: gaussian
        count, nats = gaussian_nats(rows)
        covers = is_nonnegative(enclose(Fraction(sample["kl"])) - nats)
        return count == certificate["workflow"]["weights"] and covers
    differ = Counter(row.label not in row.names.values() for row in rows)
    return bool((differ.total(), differ[True]) == (sample["rows"], sample["hits"]))


def check_table(certificate: Json, index: int, file: File) -> None:
    line, labels = certificate["ledger"][index], Counter[str | None]()
    columns, is_named = (
        line["columns"],
        "hits" in line["sample"] or "labels" in certificate["evidence"],
    )
    names, numbers = columns * is_named, columns * (not is_named)

    def rows() -> Iterator[Record]:
        for row in part_records(file, names[:1], names[1:], numbers, Counter([line["digest"]])):
            labels[row.label] += 1
            yield row

    fits = gives_sample(certificate, line["sample"], rows())
    require(fits, f"ledger[{index}].sample is not what it gives")
    stated = certificate["evidence"].get("labels", labels)
    require(index or stated == labels, "evidence.labels is not what it gives")


def check_tables(certificate: Json, files: Sequence[File]) -> None:
    """Each event has one table, which is known by its columns."""
    missing = dict(enumerate(certificate["ledger"]))
    for file in files:
        try:
            with Path(file).open("rb") as stream:
                header = set(next(csv_lines(stream)))
            fitting = [at for at, line in missing.items() if header.issuperset(line["columns"])]
            require(missing, "every table was given already")
            if not fitting:
                wanted = " or ".join(f"{line['columns']!r:.200}" for line in missing.values())
                raise Unreadable(f"its first line must name the columns {wanted}")
            check_table(certificate, fitting[0], file)
            del missing[fitting[0]]
        except Invalid as error:
            raise Invalid(f"{file} is not the certificate's evidence: {error}") from None
        except DAMAGE as error:
            raise Unreadable(f"cannot read {file} as a table of the certificate: {error}") from None
    require(not missing, f"{len(missing)} of {len(certificate['ledger'])} tables were not given")

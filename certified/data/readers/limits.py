"""Limits on the size of one file. A larger table is certified in shards."""

from certified.errors import InputError

ROWS = 10**9
COLUMNS = 10**6
LINE_CHARACTERS = 2**25
ROW_BYTES = 2**25
# Twice the height of a spreadsheet, which can be saved with all of its empty rows.
EMPTY_ROWS = 2**21
EXPANDED_BYTES = 2**35
# These are held in memory whole.
WORKBOOK_BYTES = 2**30
WORKBOOK_CELLS = 25 * 10**6
FRAME_CELLS = 5 * 10**8
LIST_CELLS = 10**7
JSON_BYTES = 2**28


class _ExceededError(Exception):
    """The cause of an error for which no other way of reading the file would help."""


def check(source: str, count: float, limit: int, unit: str, advice: str = "") -> None:
    if count > limit:
        raise InputError(
            f"{source} is too large: the limit is {limit:,} {unit}" + (advice and f"; {advice}")
        ) from _ExceededError()


def is_exceeded(error: InputError) -> bool:
    return isinstance(error.__cause__, _ExceededError)


def check_table(source: str, rows: int, columns: int) -> None:
    check(source, rows, ROWS, "rows", "split it, and run `certified summarize` on each part")
    check(source, columns, COLUMNS, "columns")

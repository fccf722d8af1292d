"""The flags that say how to read a file, shared by every command that reads one."""

from typing import Annotated

import typer

from certified.readers import ReadOptions

_PANEL = "Reading files"

Label = Annotated[
    str,
    typer.Option(
        "--label", metavar="COLUMN", help="The column of true classes.", rich_help_panel=_PANEL
    ),
]
Ignore = Annotated[
    list[str] | None,
    typer.Option(
        "--ignore",
        metavar="COLUMN",
        help="Leave out a column, such as an id, which is still checked for repeats. May be "
        "repeated.",
        rich_help_panel=_PANEL,
    ),
]
Keep = Annotated[
    list[str] | None,
    typer.Option(
        "--keep",
        metavar="COLUMN",
        help="Use a column although it looks like an id or repeats a name. May be repeated.",
        rich_help_panel=_PANEL,
    ),
]
Sheet = Annotated[
    str | None,
    typer.Option(
        "--sheet",
        metavar="NAME",
        help="The sheet to read, if several in the workbook hold a table.",
        rich_help_panel=_PANEL,
    ),
]
Encoding = Annotated[
    str | None,
    typer.Option(
        "--encoding",
        metavar="NAME",
        help="The encoding of text that is not UTF-8, UTF-16 or Windows-1252.",
        rich_help_panel=_PANEL,
    ),
]
DecimalMark = Annotated[
    str | None,
    typer.Option(
        "--decimal",
        metavar="point|comma",
        help="The decimal mark, if a number such as 1,234 leaves it open.",
        rich_help_panel=_PANEL,
    ),
]


def read_options(
    label: str,
    ignore: list[str] | None,
    keep: list[str] | None,
    sheet: str | None,
    encoding: str | None,
    decimal: str | None,
    *,
    real: bool = False,
) -> ReadOptions:
    return ReadOptions(
        label, tuple(ignore or ()), tuple(keep or ()), real, sheet, encoding, decimal
    )

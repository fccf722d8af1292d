"""How every command declares its arguments and flags."""

from pathlib import Path
from typing import Annotated, Any

import typer

from certified.cli.console import print_for_programs


def flag(metavar: str, help: str, *names: str, panel: str | None = None, **details: Any) -> Any:
    """A switch has no `metavar`."""
    details |= {"metavar": metavar or None, "help": help, "rich_help_panel": panel}
    return typer.Option(*names, **details)


def argument(metavar: str, help: str) -> Any:
    return typer.Argument(metavar=metavar, help=help, show_default=False)


def output_flag(metavar: str, help: str, panel: str | None = None) -> Any:
    return flag(metavar, help, "--output", "-o", panel=panel)


def json_flag(help: str, panel: str | None = None) -> Any:
    return flag("", help, "--json", panel=panel, callback=print_for_programs)


CertificateFile = Annotated[Path, argument("CERT", "The certificate.")]

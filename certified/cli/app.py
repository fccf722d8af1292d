"""The table of subcommands, each imported only when it is run."""

import atexit
import gc
import importlib
import sys
import traceback
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from certified.cli.console import abandon, console
from certified.errors import CertifiedError
from certified.system.caller import is_command

UNFORESEEN = "an unforeseen failure"

COMMANDS = {
    "demo": "Certify a boosted vote on the mushroom data that ships with the package.",
    "study": "Check a study, and print the digest to commit to beforehand.",
    "certify": "Certify a study's claims, or the true error of a table of votes or a saved model.",
    "summarize": "Summarise one shard of a table, for certify to merge.",
    "verify": "Check a certificate with the independent verifier.",
    "bundle": "Write one folder for an auditor, which checks itself on a bare Python.",
    "report": "Write a certificate as one self-contained HTML page.",
    "export": "Write a certificate as an in-toto Statement or a model-index entry.",
    "export-coq": "Write a folder in which Coq proves a certificate's claim.",
    "compare": "Show every bound that applies to a table of votes.",
    "plan": "Find how many hold-out rows certify a target error, or a study's goals.",
    "list": "List every bound, with its inputs and source.",
    "bound": "Evaluate one bound from a few numbers.",
    "crosscheck": "Find where a float implementation of a bound is unsafe.",
    "vectors": "Export test inputs with their enclosures.",
    "prove": "Prove or refute an inequality, or check the lemmas symbolically.",
}


class _WithoutTypeNames:
    """Typer's help would show <bool> beside a switch, and <list[Path]> beside an argument."""

    def get_params(self, ctx: Any) -> list[Any]:
        parameters: list[Any] = super().get_params(ctx)  # type: ignore[misc]
        for parameter in parameters:
            if getattr(parameter, "is_flag", True):
                parameter.display_type_rich = lambda ctx: None
        return parameters


class _Command(_WithoutTypeNames, TyperCommand):
    pass


class _LazyGroup(_WithoutTypeNames, TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        """Only the name and the summary, which is all that the help page needs."""
        return TyperCommand(cmd_name, help=COMMANDS[cmd_name]) if cmd_name in COMMANDS else None

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, _, rest = super().resolve_command(ctx, args)
        if name is None:
            return None, None, rest
        module = importlib.import_module(f"certified.cli.{name.replace('-', '_')}")
        single = typer.Typer(add_completion=False, rich_markup_mode="markdown")
        single.command(name, cls=_Command)(module.command)
        return name, typer.main.get_command(single), rest


app = typer.Typer(
    cls=_LazyGroup,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"certified {version('certified-bounds')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Rigorous, checkable bounds on a classifier's true error, recall, cost and other metrics."""


def main(arguments: list[str] | None = None) -> None:
    """Run the command. It always ends in SystemExit, with 1 only if a check failed."""
    if arguments is None:
        # In a process of its own, collecting among the imports' objects is a tenth of a short run.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    as_before = is_command.set(True)
    try:
        with console():
            app(arguments, prog_name="certified")
    except Exception as error:
        if sys.flags.dev_mode:
            traceback.print_exc()
        if sys.stderr is not None:
            try:
                print(f"error: {_cause(error)}", file=sys.stderr, flush=True)
            except OSError:
                abandon(sys.stderr)
        raise SystemExit(2) from None
    finally:
        is_command.reset(as_before)


def _cause(error: Exception) -> str:
    if isinstance(error, CertifiedError):
        return str(error)
    if isinstance(error, MemoryError):
        return "out of memory" + (f" ({error})" if str(error) else "")
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return f"{place}{error.strerror or error}"
    return f"{UNFORESEEN} ({type(error).__name__}: {error}). PYTHONDEVMODE=1 shows where"

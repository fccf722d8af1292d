"""Who is asking, the command or a Python program, so that advice names what they can type."""

from contextvars import ContextVar

is_command = ContextVar("is_command", default=False)


def option(name: str, value: str | None = None) -> str:
    """`--seen-by nobody` for the command, and `seen_by="nobody"` for a program."""
    if is_command.get():
        return f"--{name.replace('_', '-')}" + ("" if value is None else f" {value}")
    return name + ("" if value is None else f'="{value}"')


def worded(*, command: str, python: str) -> str:
    """Advice that differs by more than an option's spelling."""
    return command if is_command.get() else python

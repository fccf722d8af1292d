"""What the user may say about a file."""

from dataclasses import dataclass

from certified.errors import InputError


@dataclass(frozen=True)
class ReadOptions:
    """Each field but `real` is the flag of the same name; `real` says that votes are outputs."""

    label: str = "label"
    ignore: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    real: bool = False
    sheet: str | None = None
    encoding: str | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        if not self.label.strip():
            raise InputError("--label needs the name of a column")
        if self.decimal not in (None, "point", "comma"):
            raise InputError(f"--decimal must be point or comma, not {self.decimal!r}")
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except (LookupError, ValueError):
                raise InputError(
                    f"--encoding {self.encoding!r} is not a known text encoding, such as cp1251"
                ) from None


DEFAULTS = ReadOptions()

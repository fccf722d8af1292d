"""Writing files whole or not at all, and finding those that ship with the package."""

import os
import secrets
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from certified.errors import InputError
from certified.system.caller import is_command
from certified.system.signals import unwinding

PathLike = str | os.PathLike[str]

_held_back: ContextVar[dict[Path, bytes] | None] = ContextVar("held_back", default=None)


def write_atomically(path: PathLike, content: str | bytes) -> None:
    """Text is written as UTF-8."""
    files = {Path(path): content.encode() if isinstance(content, str) else content}
    if (held_back := _held_back.get()) is None:
        _write_all(files)
    else:
        held_back |= files


@contextmanager
def written_together() -> Iterator[None]:
    """Hold back what the block writes, and then write all of it or none."""
    files: dict[Path, bytes] = {}
    as_before = _held_back.set(files)
    try:
        yield
    finally:
        _held_back.reset(as_before)
    _write_all(files)


def check_output(path: PathLike, *others: PathLike | None) -> None:
    """Refuse, before any long work, an output that cannot be written or is one of `others`."""
    given = Path(path)
    with write_errors(given):
        target = Path(os.path.realpath(given))
        if _descriptor(given) is None and target.is_dir():
            raise InputError(f"cannot write {given}: it is a folder")
        if not is_stream(given):
            if not target.parent.is_dir():
                raise InputError(f"cannot write {given}: there is no folder {given.parent}")
            if target.exists() and _is_read_only(target):
                raise InputError(f"will not replace {given}: it is read-only")
            if not os.access(target.parent, os.W_OK | os.X_OK):
                raise InputError(f"cannot write {given}: no permission to write in its folder")
        if any(other and os.path.realpath(other) == str(target) for other in others):
            raise InputError(f"will not write {given}: this command also uses it for another file")


def is_stream(path: Path) -> bool:
    """An open descriptor, a device or a pipe: something to write into, and never to replace."""
    with write_errors(path):
        return _descriptor(path) is not None or (path.exists() and not path.is_file())


def _is_read_only(file: Path) -> bool:
    """The mode is read too, since the superuser has access to everything."""
    return not (file.stat().st_mode & 0o222 and os.access(file, os.W_OK))


def _write_all(files: dict[Path, bytes]) -> None:
    """What is likely to fail comes first: the drafts, then the streams, and last the renames."""
    with unwinding(), ExitStack() as cleanup:
        drafts = {}
        for path, content in files.items():
            check_output(path)
            if not is_stream(path):
                with write_errors(path):
                    drafts[path] = _draft(Path(os.path.realpath(path)), content, cleanup)
        for path in [path for path in files if path not in drafts]:
            with write_errors(path):
                _write_stream(path, files[path])
        with ExitStack() as undo:
            for path, draft in drafts.items():
                with write_errors(path):
                    target = Path(os.path.realpath(path))
                    if len(drafts) > 1 and target.exists():
                        former = _draft(target, target.read_bytes(), cleanup)
                        undo.callback(_quietly_replace, former, target)
                    elif len(drafts) > 1:
                        undo.callback(target.unlink, missing_ok=True)
                    draft.replace(target)
            undo.pop_all()


def _draft(target: Path, content: bytes, cleanup: ExitStack) -> Path:
    draft = target.with_name(f".certified-{secrets.token_hex(8)}.tmp")
    cleanup.callback(draft.unlink, missing_ok=True)
    with draft.open("xb") as stream:
        if target.exists():
            draft.chmod(stat.S_IMODE(target.stat().st_mode))
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
    return draft


def _quietly_replace(former: Path, target: Path) -> None:
    """The failure that is being undone is the one to report."""
    with suppress(OSError):
        former.replace(target)


def _write_stream(path: Path, content: bytes) -> None:
    """A descriptor is written as it stands. Opened again by name, a log would be emptied."""
    descriptor = _descriptor(path)
    if sys.stdout is not None:
        sys.stdout.flush()
    with path.open("wb") if descriptor is None else open(descriptor, "wb", closefd=False) as stream:
        stream.write(content)
    if descriptor == 1 and is_command.get():
        # The command's own words must not end up inside the file.
        sys.stdout = sys.stderr


def _descriptor(path: Path) -> int | None:
    """The number of the open descriptor that a name such as /dev/stdout stands for."""
    if str(path) == "-" and is_command.get():
        return 1
    visited = set()
    while path not in visited:
        visited.add(path)
        folder = os.path.realpath(path.parent)
        if path.name.isdecimal() and folder == os.path.realpath("/dev/fd"):
            return int(path.name)
        if path.is_symlink():
            path = Path(folder, path.readlink())
    return None


@contextmanager
def write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


def proofs_folder() -> Path:
    """`proofs/`, which a wheel carries inside the package and a checkout keeps beside it."""
    package = Path(__file__).parents[1]
    return package / "proofs" if (package / "proofs").is_dir() else package.parent / "proofs"

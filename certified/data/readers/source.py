"""Opening a file any number of times, and telling its format from its content."""

import gzip
import io
import os
import stat
import sys
import weakref
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any, Literal

from certified.data.readers import limits
from certified.errors import InputError
from certified.system.caller import is_command
from certified.system.files import PathLike
from certified.system.signals import scratch_folder

Format = Literal["text", "npz", "npy", "parquet", "xlsx"]

_GZIP = b"\x1f\x8b"
_UNSUPPORTED = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file; save it as plain xlsx or CSV",
    b"\xfd7zXZ": "compressed with xz; unpack it, or use gzip",
    b"BZh91AY": "compressed with bzip2; unpack it, or use gzip",
    b"\x28\xb5\x2f\xfd": "compressed with zstd; unpack it, or use gzip",
    b"ARROW1": "an Arrow or Feather file; save it as Parquet",
    b"\x89HDF": "an HDF5 file; save it as NPZ, Parquet or CSV",
    b"%PDF-": "a PDF document, not a table",
    b"\x80\x04\x95": "a pickle, which could run code when read; save it as NPZ, Parquet or CSV",
    b"\x80\x05\x95": "a pickle, which could run code when read; save it as NPZ, Parquet or CSV",
}
_DAMAGE = (EOFError, zlib.error, zipfile.BadZipFile, gzip.BadGzipFile)


class NoRowsError(InputError):
    """A file is empty, which one part among many may be."""


class Source:
    """A file that must stay as it is while it is read. A pipe is first copied to a scratch file."""

    def __init__(self, path: PathLike) -> None:
        self.name = os.fspath(path)
        self._path = Path(path).absolute()
        with read_errors(self.name):
            if is_pipe(path):
                self.name = "standard input" if is_standard_input(path) else self.name
                scratch = ExitStack()
                weakref.finalize(self, scratch.close)
                self._path = scratch.enter_context(scratch_folder()) / "pipe"
                copy_pipe(path, self._path)
            elif not stat.S_ISREG(mode := self._path.stat().st_mode):
                what = "a folder" if stat.S_ISDIR(mode) else "not a file or a pipe"
                raise InputError(f"cannot read {self.name}: it is {what}")
            self._state = _state(self._path.stat())
        self.format = self._find_format()

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The file as it is stored. Failures to read inside the block become InputError."""
        with read_errors(self.name), self._path.open("rb") as stream:
            self._check_unchanged(stream)
            yield stream
            self._check_unchanged(stream)

    @contextmanager
    def open_expanded(self) -> Iterator[IO[bytes]]:
        with self.open() as stream:
            packed = stream.read(2) == _GZIP
            stream.seek(0)
            yield io.BufferedReader(_Gunzip(stream, self.name)) if packed else stream

    @contextmanager
    def open_archive(self) -> Iterator[zipfile.ZipFile]:
        with self.open() as stream, zipfile.ZipFile(stream) as archive:
            for member in archive.infolist():
                if member.flag_bits & 1:
                    raise InputError(f"cannot read {self.name}: it is protected by a password")
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise InputError(f"cannot read {self.name}: its zip method is not deflate")
            yield archive

    def _check_unchanged(self, stream: IO[bytes]) -> None:
        if _state(os.fstat(stream.fileno())) != self._state:
            raise InputError(f"{self.name} changed while it was being read")

    def _find_format(self) -> Format:
        with self.open() as stream:
            packed = stream.read(2) == _GZIP
        with self.open_expanded() as stream:
            start = stream.read(8)
        if not start:
            raise NoRowsError(f"{self.name} is empty")
        for magic, problem in _UNSUPPORTED.items():
            if start.startswith(magic):
                raise InputError(f"cannot read {self.name}: it is {problem}")
        if start.startswith(b"\x93NUMPY"):
            return "npy"
        if not start.startswith((b"PAR1\x15", b"PK\x03\x04", b"PK\x05\x06", _GZIP)):
            return "text"
        if packed:
            raise InputError(f"cannot read {self.name}: gzip is read only around text; unpack it")
        return "parquet" if start.startswith(b"PAR1") else self._archive_format()

    def _archive_format(self) -> Format:
        with self.open_archive() as archive:
            names = archive.namelist()
        if "xl/workbook.xml" in names:
            return "xlsx"
        if any(name.endswith(".npy") for name in names):
            return "npz"
        raise InputError(
            f"cannot read {self.name}: it is a zip archive, but neither NPZ nor xlsx; "
            "unpack it, or save it as xlsx or CSV, or a tensor as .npy"
        )


@contextmanager
def read_errors(name: str) -> Iterator[None]:
    """Turn the block's failures to read the file `name` into InputError."""
    try:
        yield
    except (*_DAMAGE, NotImplementedError, UnicodeDecodeError) as error:
        detail = f" ({error})" if str(error) else ""
        raise InputError(f"{name} is damaged or cut short{detail}") from error
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror or error}") from error


def is_standard_input(path: PathLike) -> bool:
    return is_command.get() and os.fspath(path) == "-"


def is_pipe(path: PathLike) -> bool:
    return is_standard_input(path) or Path(path).is_fifo()


def copy_pipe(path: PathLike, target: Path) -> None:
    if is_standard_input(path) and (sys.stdin is None or sys.stdin.isatty()):
        raise InputError("- stands for standard input, but nothing is piped into it")
    with (
        nullcontext(sys.stdin.buffer) if is_standard_input(path) else Path(path).open("rb") as pipe,
        target.open("wb") as copy,
    ):
        while data := pipe.read(2**20):
            copy.write(data)
            limits.check(os.fspath(path), copy.tell(), limits.EXPANDED_BYTES, "bytes from a pipe")


def _state(status: os.stat_result) -> tuple[int, int]:
    return status.st_size, status.st_mtime_ns


class _Gunzip(io.RawIOBase):
    """Gzip states no reliable size, so the size is projected from the part read so far."""

    _ENOUGH_TO_PROJECT = 2**26

    def __init__(self, packed: IO[bytes], name: str) -> None:
        self._packed = packed
        self._name = name
        self._packed_size = os.fstat(packed.fileno()).st_size
        self._stream = gzip.GzipFile(fileobj=packed)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto(buffer)
        size = self._stream.tell()
        if size > self._ENOUGH_TO_PROJECT:
            size = size * self._packed_size // self._packed.tell()
        limits.check(self._name, size, limits.EXPANDED_BYTES, "bytes once expanded")
        return count

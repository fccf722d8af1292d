"""A model that is described in few bits, on the rows that trained it."""

import os
from dataclasses import replace
from pathlib import Path
from typing import cast

from certified.claims.workflows import Compression
from certified.core.exact.numbers import shown, to_integer
from certified.core.statistics import CodedCount, Count
from certified.errors import InputError
from certified.pipeline.studies.api import attachments
from certified.pipeline.workflows.steps import Step
from certified.system.caller import option

_MAX_BITS = 10**15


def read_compression(file: object, bits: object) -> tuple[Compression, list[Path]]:
    """With the file to attach, if there is one."""
    if file is None:
        if not 1 <= (count := to_integer(bits, "bits")) <= _MAX_BITS:
            raise InputError(f"bits must be from 1 to {_MAX_BITS:,}, not {shown(bits)}")
        return Compression(count), []
    if bits is not None:
        raise InputError(f"a file has its own size; leave out {option('bits')}")
    if not isinstance(file, str | os.PathLike):
        raise InputError(f"compressed must be a file's path. Give a number as {option('bits')}")
    (attached,), path = attachments([file]), Path(file)
    if not (path.is_file() and path.stat().st_size):
        raise InputError(f"{path} must be a plain file that holds the model, and not be empty")
    return Compression(8 * path.stat().st_size, attached.digest), [path]


def coded(step: Step, bits: int) -> Step:
    """A count of errors, for Occam's bound."""
    count = cast(Count, step.sample)
    return replace(step, sample=CodedCount(count.rows, count.hits, bits))

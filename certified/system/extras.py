"""Importing optional dependencies."""

import importlib
from types import ModuleType

from certified.errors import MissingExtraError


def require(module: str, extra: str, purpose: str) -> ModuleType:
    """Import `module`, or say which extra provides it. `purpose` reads like "Reading Parquet"."""
    try:
        return importlib.import_module(module)
    except OSError as error:
        raise MissingExtraError(
            f"{purpose} needs {module}, which is installed but lacks a system library: {error}"
        ) from error
    except ImportError as error:
        raise MissingExtraError(
            f"{purpose} needs {module.partition('.')[0]}, which could not be imported ({error}). "
            f'In a clone of certified, run: pip install ".[{extra}]"'
        ) from error

"""A digest of a model's content that survives saving and loading.

A pickle's or a skops file's bytes do not: they hold memory addresses, padding and times.
Certificates carry this digest, so the encoding must not change.
"""

import hashlib
import json
import pickle
from contextlib import suppress
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

import numpy as np
from scipy import sparse

from certified.models.adapters import lightgbm_trees, xgboost_models
from certified.models.adapters.contents import objects_in
from certified.models.adapters.fitted import is_booster, package_of
from certified.system.former_names import first_module

# A memory address that text vectorizers note on first use, and a stamp that saving adds.
_PASSING = ("_stop_words_id", "_sklearn_version")
# Their objects come back from a pickle as they went in.
_STEADY = ("builtins", "lightgbm", "numpy", "pandas", "scipy", "sklearn", "xgboost")


def fingerprint(model: object) -> str | None:
    """None if some of the model's state cannot be read, as for a lambda or an open file."""
    try:
        return _digest(_boosted_content(model) or model, ()).hex()
    except MemoryError:
        raise
    except Exception:
        # An object's own way of giving its state may raise anything.
        return None


def lasting_fingerprint(model: object) -> str | None:
    """That of the model once it is saved and loaded, which changes CatBoost's state, for one."""
    with suppress(Exception):
        if any(map(_restores_itself, objects_in(model))):
            return fingerprint(pickle.loads(pickle.dumps(model))) or fingerprint(model)
    return fingerprint(model)


def _restores_itself(value: object) -> bool:
    owners = (kind for kind in type(value).__mro__ if "__setstate__" in vars(kind))
    return any(owner.__module__.partition(".")[0] not in _STEADY for owner in owners)


def _boosted_content(model: Any) -> object:
    """What XGBoost's and LightGBM's own files keep, which is the same for wrapper and Booster."""
    if is_booster(model, "lightgbm"):
        header, *trees = lightgbm_trees.sections(model)
        header.pop("tree_sizes", None)
        return ["lightgbm", header, trees, json.dumps(model.pandas_categorical or [], default=str)]
    if is_booster(model, "xgboost"):
        learner = xgboost_models.learner_of(model)
        learner["attributes"] = learner["attributes"].get("best_iteration")
        return ["xgboost", json.dumps(learner, sort_keys=True)]
    # The files drop these settings, and a model that is loaded from one is then another model.
    if package_of(model) == "lightgbm" and _is_fitted(model):
        content, settings = _boosted_content(model.booster_), model.get_params()
        skipping = {key: value for key, value in settings.items() if "pred_early_stop" in key}
        return [content, skipping] if skipping else content
    if package_of(model) == "xgboost" and _is_fitted(model):
        content = _boosted_content(model.get_booster())
        plain = model.missing is None or np.isnan(model.missing)
        return content if plain else [content, model.missing]
    return None


def _is_fitted(model: Any) -> bool:
    """An ensemble keeps the unfitted templates of its members too."""
    return hasattr(model, "__sklearn_is_fitted__") and bool(model.__sklearn_is_fitted__())


def _digest(value: Any, ancestors: tuple[int, ...]) -> bytes:
    if id(value) in ancestors:
        return _hashed("cycle", str(ancestors[::-1].index(id(value))).encode())
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, int | float | str):
        return _hashed("value", ascii(value).encode())
    if isinstance(value, bytes | bytearray):
        return _hashed("bytes", bytes(value))
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        layout = value.dtype.newbyteorder("<")
        return _hashed(f"{layout.str}{value.shape}", value.astype(layout, copy=False).tobytes())
    ancestors = (*ancestors, id(value))
    if isinstance(value, dict | set | frozenset):
        items = _lasting(value) if isinstance(value, dict) else value
        return _hashed("set", b"".join(sorted(_digest(item, ancestors) for item in items)))
    return _hashed("list", b"".join([_digest(part, ancestors) for part in _parts(value)]))


def _parts(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return value
    if isinstance(value, np.ndarray):
        fields = value.dtype.names
        return [value[name] for name in fields] if fields else [value.shape, *value.ravel()]
    if sparse.issparse(value):
        table = value.tocsr().sorted_indices()
        return [
            table.shape,
            table.indptr.astype(np.int64),
            table.indices.astype(np.int64),
            table.data,
        ]
    if isinstance(value, type | FunctionType | BuiltinFunctionType | np.ufunc):
        name = getattr(value, "__qualname__", value.__name__)
        if "<" in name and not isinstance(value, type):
            raise TypeError("a local function has no name by which to find it")
        if not isinstance(getattr(value, "__self__", None), ModuleType | type | None):
            raise TypeError("a bound method's name says nothing of its object")
        return [first_module(getattr(value, "__module__", None), name), name]
    if content := _boosted_content(value):
        return [content, getattr(value, "classes_", None)]
    if package_of(value) == "sklearn" and hasattr(value, "get_n_calls"):
        # A neighbour tree counts the queries that it has answered.
        return [np.asarray(value.get_arrays()[0])]
    if isinstance(value, np.random.RandomState):
        return [value.get_state()]
    if isinstance(value, np.random.Generator):
        return [value.bit_generator.state]
    recipe = value.__reduce_ex__(4)
    if isinstance(recipe, str):
        return [recipe]
    return [*recipe[:3], *(None if items is None else list(items) for items in recipe[3:5])]


def _lasting(state: dict[Any, Any]) -> list[tuple[Any, Any]]:
    return [(key, value) for key, value in state.items() if key not in _PASSING]


def _hashed(kind: str, content: bytes) -> bytes:
    return hashlib.sha256(kind.encode() + b"\n" + content).digest()

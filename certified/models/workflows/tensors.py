"""A network's weights, from an array, a list or dict of arrays, a state_dict or safetensors."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from certified.core.exact.numbers import shown
from certified.data.evidence.table import Array, as_array
from certified.data.readers.source import read_errors
from certified.errors import AssumptionError, InputError
from certified.models.adapters.fitted import brief, some
from certified.system.extras import require

Tensors = dict[Any, Any]


@dataclass(frozen=True)
class Network:
    """`tensors` are the means as they were given. Those that are `random` make one flat vector."""

    tensors: Tensors
    random: list[Any]
    form: type | None

    @classmethod
    def read(cls, mean: Any, std: Any) -> "Network":
        """A tensor is random if it holds floats and `std` is one number, or has an entry for it."""
        tensors, form = tensors_of(mean, "mean"), _form_of(mean)
        floats = [key for key, t in tensors.items() if _array(t, "mean", key).dtype.kind == "f"]
        random = floats if _is_number(std) else [*tensors_of(std, "std")]
        if unknown := [key for key in random if key not in floats]:
            raise InputError(f"std has {some(unknown)}, for which mean has no tensor of floats")
        if not random:
            raise InputError("mean and std must have a tensor of floats in common")
        return cls(tensors, [key for key in tensors if key in random], form)

    def flat(self, given: Any, name: str) -> Array:
        """The random tensors' values, exactly. One number may stand for a tensor, or for all."""
        found = dict.fromkeys(self.random, given) if _is_number(given) else tensors_of(given, name)
        if lacking := [key for key in self.random if key not in found]:
            raise InputError(f"{name} lacks {some(lacking)}")
        parts = []
        for key in self.random:
            values, shape = _array(found[key], name, key), tuple(np.shape(self.tensors[key]))
            if values.shape not in ((), shape):
                raise InputError(f"{_place(name, key)} has the shape {values.shape}, not {shape}")
            if name.endswith(("std", "grid")) and not (values > 0).all():
                raise InputError(
                    f"{_place(name, key)} must be above 0. It is a standard deviation, and not its "
                    "logarithm or ρ. Leave a tensor that is not random out of std"
                )
            parts.append(np.broadcast_to(values.astype(np.float64), shape).ravel())
        return np.concatenate(parts)

    def check_fixed(self, prior_mean: Any) -> None:
        """What is not random, as a batch norm's statistics, must be the prior's own."""
        fixed = [key for key in self.tensors if key not in self.random]
        prior = (
            dict.fromkeys(fixed) if _is_number(prior_mean) else tensors_of(prior_mean, "prior_mean")
        )
        for key in fixed:
            own, other = _array(self.tensors[key], "mean", key), prior.get(key)
            if other is None or not np.array_equal(own, _array(other, "prior_mean", key)):
                raise AssumptionError(
                    f"{_place('mean', key)} is not random, and is not the same in prior_mean, so "
                    "the divergence is infinite. Keep it as the prior has it while the posterior "
                    "is trained, as eval() does for a batch norm, or give it a std"
                )

    def check_own_prior(self, prior_mean: Any) -> None:
        """A state_dict is a view, so one that was taken before the training has moved with it."""
        prior = {} if _is_number(prior_mean) else tensors_of(prior_mean, "prior_mean")
        if all(key in prior and _is_shared(self.tensors[key], prior[key]) for key in self.random):
            raise AssumptionError(
                "mean and prior_mean are the same memory, so any training of the one has changed "
                "the other. Take the prior with copy.deepcopy, before the posterior is trained"
            )

    def restore(self, values: Array) -> None:
        """Undo what a function wrote into the user's own means, as load_state_dict does."""
        for key, own in tensors_of(self.with_values(values), "mean").items():
            tensor = self.tensors[key]
            if not np.array_equal(as_array(tensor, "mean"), as_array(own, "mean")):
                (tensor.detach() if hasattr(tensor, "detach") else tensor)[...] = own

    def digest(self, std: Array) -> str:
        """Of the posterior."""
        found = sha256(std.astype("<f8").tobytes())
        for key, tensor in self.tensors.items():
            values = _array(tensor, "mean", key)
            found.update(f"{key!r} {values.shape} {key in self.random}\n".encode())
            found.update(values.astype("<f8").tobytes())
        return found.hexdigest()

    def with_values(self, values: Array) -> Any:
        """In the form and the types that the means were given in."""
        drawn, start = dict(self.tensors), 0
        for key in self.random:
            like = drawn[key] if hasattr(drawn[key], "dtype") else np.asarray(drawn[key])
            part = values[start : start + math.prod(like.shape)].reshape(tuple(like.shape))
            drawn[key] = (
                like.new_tensor(part) if hasattr(like, "new_tensor") else part.astype(like.dtype)
            )
            start += part.size
        return (
            drawn if self.form is dict else self.form(drawn.values()) if self.form else drawn[None]
        )


def tensors_of(given: Any, name: str) -> Tensors:
    if isinstance(given, str | os.PathLike):
        return _safetensors(os.fspath(given))
    if hasattr(given, "state_dict"):
        raise InputError(f"{name} must be weights, and not a module: give its state_dict()")
    form = _form_of(given)
    return dict(given) if form is dict else dict(enumerate(given)) if form else {None: given}


def _form_of(given: Any) -> type | None:
    """None for one array, which a list of numbers is too."""
    if isinstance(given, Mapping | str | os.PathLike):
        return dict
    is_several = isinstance(given, list | tuple) and any(
        hasattr(x, "shape") and x.shape for x in given
    )
    return (list if isinstance(given, list) else tuple) if is_several else None


def _safetensors(path: str) -> Tensors:
    load = require("safetensors.numpy", "safetensors", "Reading safetensors").load
    with read_errors(path):
        content = Path(path).read_bytes()
    try:
        return dict(sorted(load(content).items()))
    except Exception as error:
        raise InputError(
            f"{path} cannot be read as safetensors into NumPy ({brief(error)}). Load any other "
            "file, or one in bfloat16, yourself and give its state_dict"
        ) from None


def _is_shared(one: Any, other: Any) -> bool:
    if hasattr(one, "data_ptr") and hasattr(other, "data_ptr"):
        return bool(one.data_ptr() == other.data_ptr())
    return np.may_share_memory(as_array(one, "mean"), as_array(other, "prior_mean"))


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) or getattr(value, "ndim", None) == 0


def _place(name: str, key: Any) -> str:
    return name if key is None else f"{name}[{key!r}]"


def _array(tensor: Any, name: str, key: Any) -> Array:
    values = as_array(tensor, _place(name, key))
    values = np.array(values.tolist()) if values.dtype == object else values
    if values.dtype.kind not in "biuf" or values.itemsize > 8 or not np.isfinite(values).all():
        raise InputError(f"{_place(name, key)} must hold finite numbers, not {shown(tensor)}")
    return values

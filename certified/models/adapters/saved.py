"""Loading a saved model. Its kind is told from its content, never from its name."""

import importlib
import io
import pickle
import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from certified.data.readers.source import read_errors
from certified.errors import InputError, MissingExtraError
from certified.models.adapters import lightgbm_trees, xgboost_models
from certified.models.adapters.contents import objects_in
from certified.models.adapters.fitted import brief
from certified.models.adapters.sklearn_votes import sklearn_type
from certified.system.extras import require

# A pickle of protocol 2 or later, and joblib's zlib, gzip, bz2, xz, lzma and lz4.
_PICKLE_STARTS = (b"\x80", b"x", b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"]\x00", b"\x04\x22M\x18")
_OLD_BOOSTER = re.compile(rb"\x06\0{7}gbtree|\x08\0{7}gblinear|\x04\0{7}dart")
_USE_SAVE_MODEL = "which cannot be loaded as a model; write the file with save_model"
_OTHER_FILES = {
    rb'booster\[0\]|\[\s*\{\s*"nodeid"': f"the output of XGBoost's dump_model, {_USE_SAVE_MODEL}",
    rb'\{\s*"name":\s*"tree"': f"the output of LightGBM's dump_model, {_USE_SAVE_MODEL}",
    rb"\{.*generic_param": f"the configuration of an XGBoost model, {_USE_SAVE_MODEL}",
    rb"CBM1": "in CatBoost's own format; save the model with joblib",
    rb"c(copy_?reg|sklearn|xgboost|lightgbm)\S*\n": "a pickle of protocol 0 or 1; use a later one",
}
_EXTRAS = {"sklearn": "sklearn", "pandas": "sklearn", "xgboost": "xgboost", "lightgbm": "lightgbm"}

# Plain data that skops does not list. It leaves out the trees because scikit-learn follows their
# indices unchecked, so `_check_trees` checks them.
_TRUSTED = (
    "numpy.dtype",
    "numpy.mean",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.compose._column_transformer.make_column_selector",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.gaussian_process._gpc._BinaryGaussianProcessClassifierLaplace",
    "sklearn.metrics._scorer._CurveScorer",
    "sklearn.metrics._scorer._PassthroughScorer",
    "sklearn.metrics._scorer._Scorer",
    "sklearn.multiclass._ConstantPredictor",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.tree._tree.Tree",
    "sklearn.utils._bunch.Bunch",
    "sklearn.utils._metadata_requests.MetadataRequest",
    "sklearn.utils._metadata_requests.MethodMetadataRequest",
)
# What these define only computes: the metrics, splits and kernels that a model was fitted with.
_TRUSTED_MODULES = (
    "sklearn.feature_selection._mutual_info",
    "sklearn.feature_selection._univariate_selection",
    "sklearn.gaussian_process.kernels",
    "sklearn.metrics._classification",
    "sklearn.metrics._ranking",
    "sklearn.model_selection._split",
)


def is_foreign(path: Path) -> bool:
    """Whether it is of no kind that `load_model` knows, as with safetensors, ONNX and torch."""
    with read_errors(f"the model {path}"):
        if not path.is_file():
            return False
        with path.open("rb") as stream:
            start = stream.read(200)
        if start.startswith(b"PK") and zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                return "schema.json" not in archive.namelist()
    # Safetensors begins with the length of its header, whose first byte may be any.
    if start[4:9] == b"\0\0\0\0{":
        return True
    text = start.removeprefix(b"\xef\xbb\xbf").lstrip()
    return not (text.startswith((b"{", b"tree", b"PK")) or start.startswith(_PICKLE_STARTS))


def read_bytes(path: Path) -> bytes:
    with read_errors(f"the model {path}"):
        return path.read_bytes()


def load_model(content: bytes, path: Path, allow_pickle: bool) -> Any:
    """The model in `content`; `path` is for messages."""
    try:
        return _load(content, allow_pickle)
    except (MissingExtraError, MemoryError):
        raise
    except Exception as error:
        package = (error.name or "") if isinstance(error, ModuleNotFoundError) else ""
        if extra := _EXTRAS.get(package.partition(".")[0]):
            require(package.partition(".")[0], extra, f"Loading {path}")
        raise InputError(f"cannot load the model {path}: {brief(error)}") from error


def _load(content: bytes, allow_pickle: bool) -> Any:
    text = content.removeprefix(b"\xef\xbb\xbf").lstrip()
    if text.startswith(b"{") and b"learner" in text and b"generic_param" not in text[:200]:
        return xgboost_models.from_bytes(text)
    if text.startswith((b"tree\n", b"tree\r\n")):
        return lightgbm_trees.booster_from_text(text.decode())
    if content.startswith(b"PK"):
        return _load_skops(content, allow_pickle)
    if cause := _unreadable(text):
        raise InputError(cause)
    if not content.startswith(_PICKLE_STARTS):
        raise InputError(
            "it is not a model saved by XGBoost's or LightGBM's save_model, skops, pickle or joblib"
        )
    if not allow_pickle:
        raise InputError(
            "it looks like a pickle, and loading one runs the code in it. If you trust the file, "
            "add --allow-pickle"
        )
    try:
        import joblib
    except ImportError:
        return pickle.loads(content)
    return joblib.load(io.BytesIO(content))


def _unreadable(content: bytes) -> str | None:
    """What the file is, if a library wrote it in a form that cannot be run."""
    # Before version 1.0 there is no mark, but the booster's name follows a header of fixed size.
    if content.startswith((b"binf", b"bs64")) or _OLD_BOOSTER.search(content, 136, 200):
        return (
            "it is in XGBoost's old binary format, which XGBoost no longer reads since 3.1. Load "
            "it in an earlier version, and save it with save_model under a name that ends in .json"
        )
    for start, what in _OTHER_FILES.items():
        if re.match(start, content[:200], re.DOTALL):
            return f"it is {what}"
    return None


def _load_skops(content: bytes, allow_pickle: bool) -> Any:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "schema.json" not in archive.namelist():
            raise InputError("it is a zip archive, but not one that skops wrote")
    skops = require("skops.io", "sklearn", "Loading a skops file")
    unlisted = skops.get_untrusted_types(data=content)
    if not allow_pickle and (foreign := [name for name in unlisted if not _is_trusted(name)]):
        raise InputError(
            f"it holds {', '.join(foreign)}, which may run code. If you trust the file, add "
            "--allow-pickle"
        )
    model = skops.loads(content, trusted=unlisted)
    _check_trees(model)
    return model


def _is_trusted(name: str) -> bool:
    module, _, member = name.rpartition(".")
    if module not in _TRUSTED_MODULES or member.startswith("_"):
        return name in _TRUSTED
    # A module also holds whatever it imports.
    found = getattr(importlib.import_module(module), member, None)
    return getattr(found, "__module__", None) == module


def _check_trees(model: object) -> None:
    for owner in objects_in(model):
        kind = sklearn_type(owner)
        if kind == "Tree":
            splits = owner.children_left != -1
            _check_nodes(splits, owner.children_left, owner.children_right)
            _check_features(owner.feature[splits], owner.n_features)
        elif kind.startswith("HistGradientBoosting"):
            for members in getattr(owner, "_predictors", ()):
                for member in members:
                    _check_predictor(member, owner.n_features_in_)
        elif kind.startswith("GradientBoosting"):
            for member in np.ravel(getattr(owner, "estimators_", ())):
                _check_features(np.array([member.tree_.n_features - 1]), owner.n_features_in_)
        elif hasattr(owner, "tree_"):
            _check_features(np.array([owner.tree_.n_features - 1]), owner.n_features_in_)


def _check_predictor(predictor: Any, features: int) -> None:
    nodes = predictor.nodes
    splits = nodes["is_leaf"] == 0
    _check_nodes(splits, nodes["left"], nodes["right"])
    _check_features(nodes["feature_idx"][splits], features)
    sets = nodes["bitset_idx"][splits & (nodes["is_categorical"] != 0)]
    _check_features(sets, len(predictor.raw_left_cat_bitsets))


def _check_nodes(splits: Any, *children: Any) -> None:
    after = np.flatnonzero(splits)
    if len(splits) == 0 or not all(
        ((side[splits] > after) & (side[splits] < len(splits))).all() for side in children
    ):
        raise InputError("a tree in it points to a node that it does not have")


def _check_features(indices: Any, count: int) -> None:
    if not ((indices >= 0) & (indices < count)).all():
        raise InputError("a tree in it reads a feature that the model does not have")

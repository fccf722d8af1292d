"""The modules in which the first release kept its classes, since pickles and digests name them."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

# For each such module, the classes and functions that have left it and where they are now.
_MOVED = {
    "api": dict.fromkeys(("certify_margins", "certify_votes"), "pipeline.api"),
    "certificate.certificate": {"Certificate": "pipeline.certificate"},
    "comparison.api": {"compare": "pipeline.comparison.api"},
    "comparison.result": {"Comparison": "pipeline.comparison.result"},
    "estimator.classifier": {"CertifiedVoteClassifier": "models.estimator.classifier"},
    "evidence.coding": {"Coding": "data.evidence.summary"},
    "evidence.summary": {"Evidence": "data.evidence.summary", "Summary": "core.statistics"},
    "evidence.weights": dict.fromkeys(("Prior", "Weights"), "core.posterior"),
    "exact.bound": dict.fromkeys(("Bound", "_LowerEnd", "_UpperEnd"), "core.exact.bound"),
    "fitting": dict.fromkeys(("FittedWeights", "fit_weights"), "pipeline.fitting"),
    "gaussian": {"gaussian_kl": "data.gaussian_kl"},
    "kl_floats": {"kl_upper": "claims.kl_floats"},
    "planning": dict.fromkeys(("Plan", "plan"), "claims.plans.overall"),
    "shards.api": dict.fromkeys(("certify_shards", "summarize"), "pipeline.shards.api"),
    "shards.shard": {"Shard": "pipeline.shards.shard"},
    "verifier.standalone": {"Verdict": "verifier.verdict"},
}
_FIRST_HOMES = {
    (f"certified.{home}", name): f"certified.{old}"
    for old, homes in _MOVED.items()
    for name, home in homes.items()
}


def first_module(module: str | None, name: str) -> str | None:
    """The name under which a class of today's `module` goes into a model's digest."""
    return _FIRST_HOMES.get((module or "", name), module)


class _Finder:
    """It is asked last, so it answers only for what no longer exists."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if not any(f"certified.{old}.".startswith(f"{name}.") for old in _MOVED):
            return None
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        for name, home in _MOVED.get(module.__name__.removeprefix("certified."), {}).items():
            setattr(module, name, getattr(import_module(f"certified.{home}"), name))


def keep_importable() -> None:
    sys.meta_path.append(_Finder())

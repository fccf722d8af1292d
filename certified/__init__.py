"""Rigorous, checkable bounds on a classifier's true error, recall, cost and other metrics.

The names below are the public interface. Each loads its dependencies when it is first used.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING

from certified.errors import (
    AssumptionError,
    CertifiedError,
    InputError,
    InternalError,
    MissingExtraError,
    PrecisionError,
)
from certified.system.former_names import keep_importable as _keep_importable

if TYPE_CHECKING:
    from certified import bounds, lemmas, models, quantities, testing  # noqa: F401
    from certified.claims.kl_floats import kl_upper
    from certified.claims.plans.api import plan_study
    from certified.claims.plans.overall import Plan, plan
    from certified.claims.plans.result import StudyPlan
    from certified.claims.study import Study
    from certified.core.exact.bound import Bound
    from certified.crosschecking import crosscheck
    from certified.data.gaussian_kl import gaussian_kl
    from certified.models import certify
    from certified.models.bundling import bundle
    from certified.models.estimator import CertifiedVoteClassifier as CertifiedVoteClassifier
    from certified.models.workflows.carrying import carry_over
    from certified.models.workflows.networks import certify_gaussian
    from certified.pipeline.api import certify_margins, certify_votes
    from certified.pipeline.certificate import Certificate
    from certified.pipeline.comparison.api import compare
    from certified.pipeline.comparison.result import Comparison
    from certified.pipeline.fitting import fit_weights
    from certified.pipeline.shards.api import certify_shards, summarize
    from certified.pipeline.shards.shard import Shard
    from certified.pipeline.studies.api import certify_study, summarize_study
    from certified.pipeline.studies.shards import StudyShard
    from certified.pipeline.workflows.gibbs import certify_gibbs
    from certified.verifier import Verdict, verify

_keep_importable()

_HOMES = {
    "Bound": "core.exact.bound",
    "Certificate": "pipeline.certificate",
    "CertifiedVoteClassifier": "models.estimator",
    "Comparison": "pipeline.comparison.result",
    "Plan": "claims.plans.overall",
    "Shard": "pipeline.shards.shard",
    "Study": "claims.study",
    "StudyPlan": "claims.plans.result",
    "StudyShard": "pipeline.studies.shards",
    "Verdict": "verifier",
    "bundle": "models.bundling",
    "carry_over": "models.workflows.carrying",
    "certify": "models",
    "certify_gaussian": "models.workflows.networks",
    "certify_gibbs": "pipeline.workflows.gibbs",
    "certify_margins": "pipeline.api",
    "certify_shards": "pipeline.shards.api",
    "certify_study": "pipeline.studies.api",
    "certify_votes": "pipeline.api",
    "compare": "pipeline.comparison.api",
    "crosscheck": "crosschecking",
    "fit_weights": "pipeline.fitting",
    "gaussian_kl": "data.gaussian_kl",
    "kl_upper": "claims.kl_floats",
    "plan": "claims.plans.overall",
    "plan_study": "claims.plans.api",
    "summarize": "pipeline.shards.api",
    "summarize_study": "pipeline.studies.api",
    "verify": "verifier",
}
_MODULES = ("bounds", "lemmas", "models", "quantities", "testing")

# `import *` must work without extras, so it leaves out the estimator and the other modules.
__all__ = [
    "AssumptionError",
    "Bound",
    "Certificate",
    "CertifiedError",
    "Comparison",
    "InputError",
    "InternalError",
    "MissingExtraError",
    "Plan",
    "PrecisionError",
    "Shard",
    "Study",
    "StudyPlan",
    "StudyShard",
    "Verdict",
    "bounds",
    "bundle",
    "carry_over",
    "certify",
    "certify_gaussian",
    "certify_gibbs",
    "certify_margins",
    "certify_shards",
    "certify_study",
    "certify_votes",
    "compare",
    "crosscheck",
    "fit_weights",
    "gaussian_kl",
    "kl_upper",
    "plan",
    "plan_study",
    "quantities",
    "summarize",
    "summarize_study",
    "verify",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in _MODULES:
            return _import_module(f"certified.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'certified' has no attribute {name!r}")
        globals()[name] = value = getattr(_import_module(f"certified.{_HOMES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return sorted(__all__)

"""`CertifiedVoteClassifier`, which needs scikit-learn."""

from certified.system.extras import require

require("sklearn", "sklearn", "CertifiedVoteClassifier")

from certified.models.estimator.classifier import CertifiedVoteClassifier  # noqa: E402

__all__ = ["CertifiedVoteClassifier"]

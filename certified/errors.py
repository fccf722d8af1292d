"""The exceptions that users can catch."""


class CertifiedError(Exception):
    """Base of every error that this package raises on purpose."""


class InputError(CertifiedError, ValueError):
    """A value, a table or a file is not what it must be. The message names the cause and place."""


class AssumptionError(CertifiedError, ValueError):
    """The input is well formed, but the theorem asked for does not hold for it."""


class PrecisionError(CertifiedError, ArithmeticError):
    """The digits asked for were not reached within the limit on precision."""


class InternalError(CertifiedError, RuntimeError):
    """The independent verifier rejected what this package made: our fault, not the input's."""


class MissingExtraError(CertifiedError, ImportError):
    """An optional dependency is not installed."""

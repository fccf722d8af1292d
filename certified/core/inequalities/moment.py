"""ξ(m), the exact value of E exp(m·kl) over a sample of m coin flips."""

from flint import arb


def log_xi(m: int) -> arb:
    """ln ξ(m), from ξ(m) = eᵐ m⁻ᵐ Γ(m+1, m)."""
    size = arb(m)
    return size - size * size.log() + size.gamma_upper(m + 1).log()


def xi(m: int) -> arb:
    return log_xi(m).exp()

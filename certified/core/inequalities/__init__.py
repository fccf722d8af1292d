"""Rigorous enclosures of kl, binomial tails, ξ and divergences, at the current precision."""

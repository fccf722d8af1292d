"""Whether a bound on a mean misses more often than δ: a test of the theorem, not of its digits."""

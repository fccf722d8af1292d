"""Exact input, rising precision, safe comparisons and outward rounding."""

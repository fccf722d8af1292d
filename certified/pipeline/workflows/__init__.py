"""Bounds for a model that saw its rows, from tables that are already at hand."""

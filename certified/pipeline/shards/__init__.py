"""Summarising a table in parts, and certifying the parts together."""

"""Exact numbers, inequalities and theorems, and the statistics that those take."""

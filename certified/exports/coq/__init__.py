"""Certificates as folders in which Coq proves the claim.

Nothing here is trusted: Coq checks whatever is written, and the reader checks the statement.
"""

"""Immutable votes, weights and mergeable summaries, with their digests."""

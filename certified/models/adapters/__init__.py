"""Fitted models as votes: what each library's `predict` computes, and how far its floats stray."""

"""Rows whose columns a study asks for by name, from any file or frame, and their statistics."""

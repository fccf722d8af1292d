"""One theorem per file: its statement, its source and its rigorous value at a given witness."""

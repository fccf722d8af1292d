"""Bounds for a fitted model that saw its rows: by selection, compression, a twin or sampling."""

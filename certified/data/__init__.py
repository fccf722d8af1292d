"""From files, frames and Dask collections to rows, and from rows to statistics."""

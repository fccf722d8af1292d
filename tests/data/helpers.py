"""Reading a table back as plain lists."""

from certified.data.readers.options import ReadOptions
from certified.data.readers.tables import read_table


def saved(folder, content, name="votes.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def rows_of(table):
    """Each row as its votes followed by its label."""
    rows = []
    for chunk in table.chunks():
        for votes, label in zip(chunk.votes.tolist(), chunk.labels.tolist(), strict=True):
            row = [*votes, label]
            rows.append(row if chunk.symbols is None else [chunk.symbols[code] for code in row])
    return rows


def read_rows(path, **options):
    return rows_of(read_table(path, ReadOptions(**options)))

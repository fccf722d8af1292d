"""Soft votes as a CSV file."""

import csv


def write_soft_csv(path, votes, rows=None):
    names = [f"v{h} {name}" for h in range(len(votes["weights"])) for name in votes["classes"]]
    with path.open("w", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow([*names, "label"])
        for label, row in votes["rows"] if rows is None else rows:
            writer.writerow([*(part for vote in row for part in vote), votes["classes"][label]])
    return path

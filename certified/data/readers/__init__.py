"""Users' files, in the forms that people save them: tables, vectors, records and features."""

from certified.data.readers.frames import Frame, read_frame
from certified.data.readers.options import ReadOptions
from certified.data.readers.records import Records, read_records
from certified.data.readers.tables import read_table
from certified.data.readers.tidy import tidy_copy
from certified.data.readers.vectors import read_vector
from certified.data.readers.writing import csv_text, write_csv, write_weights

__all__ = [
    "Frame",
    "ReadOptions",
    "Records",
    "csv_text",
    "read_frame",
    "read_records",
    "read_table",
    "read_vector",
    "tidy_copy",
    "write_csv",
    "write_weights",
]

"""Users' files, in the forms that people save them: tables, vectors, records and features."""

"""Check a certificate of a model's error, or of a study. Needs Python 3.11 and nothing else.

    python -I -S verify.py                  checks the bundle that this file is in
    python -I -S verify.py CERTIFICATE [--evidence FILE]... [--model FILE] [--study FILE]

The exit status is 0 for valid, 1 for invalid or undecided, and 2 for a file that cannot be read.
A valid certificate may report a missed goal: the first line says so, as does `met` under --json.
The verifier follows "Certificate format", versions 1 and 2, and shares no code with the program
that writes certificates. No bound is decided in floats.
"""

import argparse
import io
import json
import os
import sys
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path

from .basics import TooCostly, Unreadable
from .folder import verify_folder
from .verdict import Given, verify


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("certificate", nargs="?", type=Path, default=Path(__file__).parent)
    parser.add_argument("--evidence", metavar="FILE", nargs="+", action="extend", help="each shard")
    parser.add_argument("--model", metavar="FILE", action="append", help="the saved model")
    parser.add_argument("--attach", metavar="FILE", action="append", help="an attached file")
    parser.add_argument("--study", metavar="FILE", action="append", help="or a study's digest")
    parser.add_argument("--label", default="label", help="the label column of a CSV file")
    parser.add_argument("--json", action="store_true", help="print the verdict as JSON")
    parser.add_argument("--no-limit", action="store_true", help="however long it takes")
    # Streams of our own fail here, where Python's would fail while it exits, with status 120.
    encoding, complaints = getattr(sys.stdout, "encoding", None), io.StringIO()
    try:
        with (
            open(1, "w", encoding=encoding, errors="backslashreplace", closefd=False) as output,
            redirect_stdout(output),
            redirect_stderr(complaints),
        ):
            flags = parser.parse_args()
            files = flags.evidence, flags.label, flags.model or (), flags.attach or ()
            check = verify_folder if flags.certificate.is_dir() else verify
            verdict = check(flags.certificate, Given(*files, flags.study or (), not flags.no_limit))
            output.reconfigure(encoding="utf-8" if flags.json else None, errors=output.errors)
            print(json.dumps(verdict.to_dict(), indent=2) if flags.json else verdict)
    except (Unreadable, OSError, MemoryError) as error:
        hint = "; --no-limit lifts it" if isinstance(error, TooCostly) else ""
        complaints.write(f"error: {str(error) or 'out of memory'}{hint}\n")
        return 2
    finally:
        with suppress(OSError):
            os.write(2, complaints.getvalue().encode(errors="replace"))
    return 0 if verdict.valid else 1


if __name__ == "__main__":
    sys.exit(main())

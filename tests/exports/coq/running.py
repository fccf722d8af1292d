"""Running Coq on exported certificates, against a development that is already built."""

import os
import shutil
import subprocess
from pathlib import Path

from certified.exports.coq.claims import claim_of
from certified.exports.coq.source import certificate_source

PROVED = "Proved, with no assumption beyond axioms.txt."
ARITHMETIC_FAILS = 'The term "eq_refl" has type "true = true"'


def shell(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=1800)
    return done.returncode, " ".join((done.stdout + done.stderr).split())


def make(folder):
    return shell(folder, "make")


def make_exported(development, folder):
    """Only the folder's own files are compiled: the others are taken from the development."""
    sources = [path for path in Path(folder).glob("*.v") if path.name != "Certificate.v"]
    newest = max(path.stat().st_mtime_ns for path in sources)
    for source in sources:
        assert source.read_bytes() == (development / source.name).read_bytes()
        compiled = shutil.copy(development / f"{source.stem}.vo", folder)
        os.utime(compiled, ns=(newest, newest))
    return make(folder)


def coq_accepts(development, certificate):
    """Check a certificate's own file against the built development."""
    source = certificate_source(claim_of(certificate))
    Path("Certificate.v").write_text(source, encoding="utf-8")
    code, log = shell(".", "coqdep", "-Q", development, "Certified", "Certificate.v")
    assert code == 0 and "Audit" not in log, log
    code, log = shell(".", "coqc", "-q", "-Q", development, "Certified", "Certificate.v")
    assert code == 0 or ARITHMETIC_FAILS in log, log
    return code == 0

"""`certified export-coq`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

from certified.cli.declaring import CertificateFile, output_flag
from certified.exports.coq.claims import claim_of
from certified.exports.coq.effort import slowness_warning
from certified.exports.coq.folder import write_folder
from certified.verifier import read_certificate


def command(
    certificate: CertificateFile,
    output: Annotated[Path, output_flag("DIR", "A new or empty folder.")],
) -> None:
    """Write a folder in which `make` has Coq prove a certificate's claim.

    It covers hold-out certificates, and the sharp bound on a two-class vote. Exporting needs no
    Coq, and proves nothing: the bound is checked by `make`.
    """
    claim = claim_of(read_certificate(certificate))
    write_folder(claim, output)
    if warning := slowness_warning(claim):
        print(f"warning: {warning}.", file=sys.stderr)
    print(f"Wrote {output}. The theorem is at the end of {output / 'Certificate.v'}.")
    print(f"Have Coq prove it with: make -C {shlex.quote(str(output))}")

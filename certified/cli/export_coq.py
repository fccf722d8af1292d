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

    Claims that Coq does not cover are named and left out. Exporting needs no Coq, and proves
    nothing: the bounds are checked by `make`.
    """
    claim = claim_of(read_certificate(certificate))
    write_folder(claim, output)
    for gap in claim.left_out:
        print(f"warning: the theorem leaves out {gap}.", file=sys.stderr)
    if warning := slowness_warning(claim):
        print(f"warning: {warning}.", file=sys.stderr)
    print(f"Wrote {output}. The theorem is at the end of {output / 'Certificate.v'}.")
    print(f"Have Coq prove it with: make -C {shlex.quote(str(output))}")

"""A certificate for people to read: a page of its own, or a notebook's cell."""

from pathlib import Path

from certified.claims.contents import Contents
from certified.exports.report.rendering import render
from certified.system.files import PathLike, write_atomically
from certified.verifier import Verdict

__all__ = ["notebook_html", "render", "write_report"]


def write_report(
    certificate: Contents | None,
    verdict: Verdict,
    path: PathLike,
    name: PathLike = "certificate.json",
) -> None:
    """Write one self-contained HTML page. `name` is the certificate's file, for the commands.

    A study that is not valid needs no `certificate`, since its page quotes nothing from it.
    """
    write_atomically(path, render("page.html", certificate, verdict, Path(name).name))


def notebook_html(certificate: Contents, verdict: Verdict) -> str:
    """A fragment that takes the notebook's own font and colours."""
    return render("notebook.html", certificate, verdict)

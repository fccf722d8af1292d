"""Filling the templates."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from certified.claims import study_wording, wording, workflow_wording
from certified.claims.contents import Contents
from certified.core.exact.defaults import own_arithmetic
from certified.core.exact.rounding import exact_text
from certified.exports.report import (
    baseline,
    charts,
    confusion,
    facts,
    gap,
    results,
    study,
    tested,
    workflow,
)
from certified.verifier import Verdict


@own_arithmetic
def render(
    template: str,
    certificate: Contents | None,
    verdict: Verdict,
    file_name: str = "",
    *,
    bundled: bool = False,
) -> str:
    """Unless it is valid, the templates quote the certificate and work nothing out of it.

    A `bundled` page lies in a folder with the certificate, its rows and verify.py.
    """
    helpers = {"wording": wording, "charts": charts, "facts": facts, "gap": gap}
    if (
        certificate is None
        or certificate.study.questions
        or (certificate.workflow and not verdict.valid)
    ):
        template = f"study/{template}"
        helpers |= {"wording": study_wording, "study": study, "tested": tested, "results": results}
        helpers |= {"confusion": confusion, "baseline": baseline}
    elif certificate.workflow:
        template = f"workflow/{template}"
        helpers |= {"words": workflow_wording, "workflow": workflow}
    page = _environment().get_template(template)
    return page.render(
        helpers, certificate=certificate, verdict=verdict, file_name=file_name, bundled=bundled
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("certified.exports.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["grouped"] = "{:,}".format
    environment.globals["exact_text"] = exact_text
    return environment


def _visible(value: Any) -> Any:
    """Spell out control characters: one in a class's name could reverse the digits beside it."""
    if isinstance(value, float):
        return f"{value:.1f}"  # only coordinates reach a template as floats
    if not isinstance(value, str) or isinstance(value, Markup) or value.isprintable():
        return value
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in value)

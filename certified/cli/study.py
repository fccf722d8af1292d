"""`certified study`."""

import json
from pathlib import Path
from typing import Annotated

from certified.claims.options import Naming, read_questions
from certified.claims.shares import claim_delta, rule_of
from certified.claims.study_wording import study_text
from certified.cli.declaring import argument, json_flag
from certified.cli.flags import with_groups
from certified.core.exact.rounding import exact_text


@with_groups
def command(
    path: Annotated[Path, argument("FILE.toml", "The study.")],
    columns: Naming,
    as_json: Annotated[bool, json_flag("Print JSON, with the study in its normal form.")] = False,
) -> None:
    """Check a study, and print its digest and each claim's δ.

    Publish or timestamp the digest before the rows are seen. The certificate will hold the same.
    """
    study = read_questions({"study": path, **columns})
    claims = [
        {"name": q.name, "delta": exact_text(claim_delta(study, q)), "theorem": rule_of(study, q)}
        for q in study.questions
    ]
    fields = {"digest": study.digest, "claims": claims, "study": study.to_dict()}
    print(json.dumps(fields, indent=2) if as_json else study_text(study))

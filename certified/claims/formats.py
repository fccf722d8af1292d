"""The encoding that a certificate has: version 2 for a study or a workflow, and otherwise 1."""

from certified.claims import version_1
from certified.claims.contents import Contents
from certified.claims.version_1 import Json


def encode(contents: Contents) -> Json:
    if not (contents.study.questions or contents.workflow):
        return version_1.encode(contents)
    from certified.claims import version_2, version_2_workflow

    return (version_2_workflow.encode if contents.workflow else version_2.encode)(contents)


def decode(document: Json) -> Contents:
    if document["version"] == 1:
        return version_1.decode(document)
    from certified.claims import version_2, version_2_workflow

    return (version_2.decode if "study" in document else version_2_workflow.decode)(document)

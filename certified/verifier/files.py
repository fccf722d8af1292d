"""Files that a certificate names by the digests of their bytes."""

from hashlib import file_digest, sha256
from pathlib import Path

from .basics import File, Json, Undecided, Unreadable, require


def bytes_digest(file: File) -> str:
    try:
        with Path(file).open("rb") as stream:
            return file_digest(stream, sha256).hexdigest()
    except OSError as error:
        raise Unreadable(f"cannot read {file}: {error.strerror}") from None


def named_source(certificate: Json) -> Json | None:
    """What the certificate says of the model that was run."""
    model: Json | None = certificate.get("model")
    return model.get("source") if model and certificate["version"] == 1 else model


def pinned_models(certificate: Json) -> list[str]:
    """The digests of the model's file, as it was run or as it was attached."""
    attached = (entry for entry in certificate.get("attachments", []) if entry.get("model"))
    run = (named_source(certificate) or {}).get("file")
    return [*filter(None, [run]), *(entry["digest"] for entry in attached)]


def check_model_file(certificate: Json, file: File) -> str:
    """Its digest. Only the file of a model that was run can be another form of the same model."""
    if (digest := bytes_digest(file)) in (pinned := pinned_models(certificate)):
        return digest
    if named_source(certificate):
        advice = "`certified verify certificate.json --model FILE` does that"
        raise Undecided(
            f"{file} is not pinned as the model; its content was not compared. {advice}"
        )
    require(not pinned, f"{file} is not the certificate's model")
    raise Undecided(f"the certificate names no saved model to compare {file} with")


def check_attachment(certificate: Json, file: File) -> Json:
    """The attachment that has the file's bytes."""
    listed: Json = {entry["digest"]: entry for entry in certificate.get("attachments", [])}
    digest = bytes_digest(file)
    require(digest in listed, f"{file} is not one of the certificate's attachments")
    return dict(listed[digest])

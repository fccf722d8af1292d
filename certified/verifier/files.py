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


def check_model_file(certificate: Json, file: File) -> str:
    """Its digest. Only the file of a model that was run can be another form of the same model."""
    digest, source = bytes_digest(file), certificate.get("model")
    if certificate["version"] == 1:  # only for: votes
        source = certificate["model"].get("source")
    attached = certificate.get("attachments", [])
    models = [entry["digest"] for entry in attached if entry.get("model")]
    require(digest in models or not models, f"{file} is not the certificate's model")
    if digest == (source or {}).get("file") or digest in models:
        return digest
    if source is None:
        raise Undecided(f"the certificate names no saved model to compare {file} with")
    raise Undecided(f"{file} is not the file that was certified; its content was not compared")


def check_attachment(certificate: Json, file: File) -> Json:
    """The attachment that has the file's bytes."""
    listed: Json = {entry["digest"]: entry for entry in certificate.get("attachments", [])}
    digest = bytes_digest(file)
    require(digest in listed, f"{file} is not one of the certificate's attachments")
    return dict(listed[digest])

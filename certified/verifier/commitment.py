"""Whether a certificate's study is the one that was committed to."""

import tomllib
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any

from .basics import File, Invalid, Json, Unreadable, matches, require
from .cells import DAMAGE, OUTPUT, class_name

NUMBER_KEYS = "delta attempts threshold thresholds prior at_least at_most share range prevalence"
STUDY_DEFAULTS = {"delta": "0.05", "control": "all-bounds", "attempts": 1, "method": "gaffke"}


def leaf_meaning(value: Any, keys: tuple[str, ...]) -> Any:
    """`keys` lead to the value. Below about, where and costs they are the user's own."""
    kind, text = next((k for k in keys if k in ("about", "where", "costs")), keys[-1]), str(value)
    if kind in (*NUMBER_KEYS.split(), "costs"):
        if not matches(OUTPUT, digits := text.removesuffix("%").strip()):
            raise Unreadable(f"{text!r:.60} is not a plain number")
        return Fraction(digits) / (100 if text.endswith("%") else 1)
    if kind in ("metric", "side", "seen_by", "control", "method"):
        return "-".join(text.lower().replace("_", " ").split())
    if kind in ("positive", "groups", "where"):
        return class_name(text)
    return text if kind == "about" else text.strip()


def meaning(value: Any, keys: tuple[str, ...] = ()) -> Any:
    """The same for all spellings of a value. An empty table says nothing."""
    if isinstance(value, dict):
        rename = class_name if "costs" in keys else str.strip
        return {rename(k): meaning(x, (*keys, k)) for k, x in value.items() if x != {}}
    if keys[:2] == ("claims", "where") and keys[2:]:
        return {leaf_meaning(x, keys) for x in (value if isinstance(value, list) else [value])}
    return (
        [meaning(x, keys) for x in value] if isinstance(value, list) else leaf_meaning(value, keys)
    )


def claim_meaning(claim: Any) -> Json:
    if not isinstance(claim, dict) or isinstance(claim.get("where"), str):
        raise Unreadable("it has a claim or a where in the short form, as one text")
    goals = [side for side, key in (("lower", "at_least"), ("upper", "at_most")) if key in claim]
    metric, side = (
        leaf_meaning(claim["metric"], ("metric",)),
        goals[0] if len(goals) == 1 else "both",
    )
    defaults = {"name": metric, "side": side, "share": 1, "range": [0, 1], "gap": False}
    return dict(meaning(defaults | claim, ("claims",)))


def study_meaning(study: Json) -> Json:
    """With each claim under its place, and with every default written out."""
    claims = {f"claims[{at}]": claim_meaning(claim) for at, claim in enumerate(study["claims"])}
    return {**meaning(STUDY_DEFAULTS | study | {"claims": {}}), **claims}


def first_difference(one: Any, other: Any, place: str) -> str:
    if not isinstance(one, dict) or not isinstance(other, dict):
        return place
    key = min(key for key in one.keys() | other.keys() if one.get(key) != other.get(key))
    return first_difference(one.get(key), other.get(key), f"{place}.{key}")


def committed_study(study: File) -> Json | str:
    """The meaning of a TOML file. A digest stands for itself."""
    if matches("[0-9a-fA-F]{64}", str(study)):
        return str(study).lower()
    try:
        return study_meaning(tomllib.loads(Path(study).read_text("utf-8-sig"), parse_float=Decimal))
    except DAMAGE as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        hint = "" if isinstance(error, OSError) else ". Its digest will do in its place"
        raise Unreadable(f"cannot read {study} as a study: {cause}{hint}") from None


def check_commitment(certificate: Json, study: File) -> None:
    if isinstance(committed := committed_study(study), str):
        require(
            committed == certificate["study_digest"], "the study does not have the given digest"
        )
    elif committed != (stated := study_meaning(certificate["study"])):
        place = first_difference(committed, stated, "study")
        raise Invalid(f"the certificate's study is not {study}: they differ in {place!r:.200}")

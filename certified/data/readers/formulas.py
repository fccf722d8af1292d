"""Formulas in a workbook whose stored values are not their results.

Only a spreadsheet program calculates. A library stores no value, or a placeholder such as 0.
"""

import re
from xml.etree import ElementTree

_FORMULA = re.compile(
    rb"<(?:\w+:)?c\b([^>]*)>\s*<(?:\w+:)?f\b[^>]*?(?:/>|>[^<]*</(?:\w+:)?f>)\s*"
    rb"(<(?:\w+:)?(?:v|is)\b[^>]*>([^<]*))?"
)
_STALE_SHEET = re.compile(rb'<(?:\w+:)?sheetCalcPr\b[^>]*\bfullCalcOnLoad=["\'](?:1|true)')
_TEXT = re.compile(rb'\bt=["\'](?:str|inlineStr)')
_ZEROS = {b"0", b"0.0"}
_REMEDY = (
    "recalculate the whole workbook in a spreadsheet program and save it, or store plain values"
)


def uncalculated(workbook: bytes, sheet: bytes) -> tuple[bytes, str] | None:
    """The attributes of the first such cell, and what is wrong, given the XML of both parts."""
    if b"f>" not in sheet:
        return None
    first, values, count = None, set[bytes](), 0
    for match in _FORMULA.finditer(sheet):
        count += 1
        first = match[1] if first is None else first
        if match[2] is None or not (match[3].strip() or _TEXT.search(match[1])):
            return match[1], f"its formula has no saved value; {_REMEDY}"
        if len(values) <= len(_ZEROS):
            values.add(match[3].strip())
    if first is None:
        return None
    if _awaits_calculation(workbook) or _STALE_SHEET.search(sheet):
        return first, f"the workbook marks its formulas as not yet calculated; {_REMEDY}"
    # A program that opens and saves a workbook may drop that mark and keep the placeholders.
    if count > 2 and values <= _ZEROS:
        return first, f"all {count:,} formulas have the value 0, as if never calculated; {_REMEDY}"
    return None


def _awaits_calculation(workbook: bytes) -> bool:
    settings = ElementTree.fromstring(workbook).find("{*}calcPr")
    if settings is None:
        return False
    yes, no = ("1", "true"), ("0", "false")
    by_hand = settings.get("calcMode") == "manual" and settings.get("calcOnSave") in no
    return by_hand or settings.get("fullCalcOnLoad") in yes or settings.get("calcCompleted") in no

"""Lengths as people type them: 100 mm, 10 cm, 4 in, 3 1/2", 1' 6", 0,25."""

import re
import unicodedata

from crackgauge.errors import UsageError
from crackgauge.results import MM_PER_INCH
from crackgauge.review.questions import Answers, ask
from crackgauge.sizes.display import Units

_MM_PER = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "in": MM_PER_INCH, "ft": 12 * MM_PER_INCH}
_SPELLINGS = {
    "in": r"inch(es)?|in\.|\"|''|\u201d|\u2019\u2019|\u2032\u2032",
    "ft": r"f(oo|ee)t|ft\.|'|\u2019|\u2032",
    "mm": r"millimet(re|er)s?",
    "cm": r"centimet(re|er)s?",
    "m": r"met(re|er)s?",
}
_FRACTION = re.compile(r"(?:(\d+)[ -]+)?(\d+) ?/ ?([1-9]\d*)")
_DECIMAL = re.compile(r"\d+[.,]?\d*|[.,]\d+")
_GROUPED = re.compile(
    r"(?P<whole>[1-9]\d{0,2}(?P<mark>[ .,])\d{3}(?:(?P=mark)\d{3})*)(?:(?!(?P=mark))[.,](?P<rest>\d+))?"
)


def millimetres(typed: str, units: Units, answers: Answers) -> float:
    """Without a unit, it is in the survey's `units`. The user is asked where it could mean two things."""
    text = _plain(typed)
    if both := re.fullmatch(r"(\d+) ?ft[ -]*(\d.*?)(?: ?in)?", text):
        return int(both[1]) * _MM_PER["ft"] + millimetres(f"{both[2]} in", units, answers)
    unit = next((unit for unit in _MM_PER if text.endswith(unit)), "")
    number = text.removesuffix(unit).strip()
    if fraction := _FRACTION.fullmatch(number):
        if not unit and units == "mm":
            unit = ("in", "mm")[ask(answers, f"Is {typed} in inches?", f"{number} in", f"{number} mm")]
        value = int(fraction[1] or 0) + int(fraction[2]) / int(fraction[3])
    elif _DECIMAL.fullmatch(number) or _GROUPED.fullmatch(number):
        value = _decimal(number, unit or units, answers)
    else:
        raise UsageError(f"“{typed}” is not a length; write it like 100 mm, 10 cm, 4 in or 3 1/2 in")
    return value * _MM_PER[unit or units]


def _plain(typed: str) -> str:
    """With single spaces, ½ as 1/2, and each unit in its short form."""
    text = unicodedata.normalize("NFKC", re.sub("[¼-¾⅐-⅞]", r" \g<0>", typed)).replace("\u2044", "/").lower()
    for unit, spellings in _SPELLINGS.items():
        text = re.sub(spellings, unit, text)
    return " ".join(text.split())


def _decimal(number: str, unit: str, answers: Answers) -> float:
    if not (grouped := _GROUPED.fullmatch(number)):
        return float(number.replace(",", "."))
    large = float(f"{grouped['whole'].replace(grouped['mark'], '')}.{grouped['rest'] or 0}")
    if not _DECIMAL.fullmatch(number):
        return large
    small = float(number.replace(",", "."))
    if unit not in ("mm", "cm") and grouped["mark"] == ".":  # nobody photographs a thousand inches or metres
        return small
    return (large, small)[ask(answers, f"What does {number} mean?", f"{large:g} {unit}", f"{small:g} {unit}")]

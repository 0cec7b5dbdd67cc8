"""Which classes of a labelled set are cracks."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from pathlib import Path

from crackgauge.errors import DatasetError

_CRACK = re.compile(
    r"crack|(?<!ab)(?<!um)(?<!grund)riss(e|\b|[_\d])|fiss?ur|fessur|\bcrep[ae]|grieta|trinca|rachadura|scheur|sprick"
    r"|sprekk|pęknię|trhlin|çatla[kğ]|retak|nứt|liefeng|трещин|тріщин|裂[缝縫纹紋]|[亀龟龜]裂|ひび|クラック|균열|크랙"
)
"""Its name in many languages."""
_DENIED = re.compile(
    r"^(no[nt]?|un|kein\w?|ohne|sans|sin|sem|senza|без)[ _-]|^(no[nt]?|un)crack|^[无無非]|(free|frei|なし)$"
)
_BACKGROUND = re.compile(r"_*(background|bg|ignore|void|unlabell?ed)_*|背景")


def crack_classes(names: Iterable[str], chosen: Collection[str], labels: Path) -> list[str]:
    """The `chosen` ones; else those that are named as cracks; else a lone class, whatever its name."""
    plain = {name: _plain(name) for name in sorted(names)}
    listed, wanted = ", ".join(plain), set(map(_plain, chosen))
    if unknown := [name for name in chosen if _plain(name) not in plain.values()]:
        raise DatasetError(f"{labels} has no class {unknown[0]!r}; its classes are: {listed}")
    if chosen:
        return [name for name, text in plain.items() if text in wanted]
    possible = [name for name, text in plain.items() if not (_DENIED.search(text) or _BACKGROUND.fullmatch(text))]
    if cracks := possible if len(possible) == 1 else [name for name in possible if _CRACK.search(plain[name])]:
        return cracks
    raise DatasetError(f"{labels}: none of the classes {listed} is named as a crack; say which with --crack-class")


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()

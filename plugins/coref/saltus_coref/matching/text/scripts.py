"""Writes other alphabets, digits and letter forms in one way, so that they can be compared."""

import functools
import unicodedata
from typing import Any

from anyascii import anyascii

# Latin, Greek, Cyrillic and Armenian come before this. The later scripts lose tones or vowels in
# Latin letters, so that different names would become one.
_ALPHABETS_END = 0x590
_POINTS_END = 0x700  # of Hebrew and Arabic, whose vowel marks are optional
# Arabic, Persian and Urdu keyboards give one letter in several forms. A tatweel only stretches.
_FORMS = str.maketrans(
    "\u0622\u0623\u0625\u0671\u0649\u06cc\u06d2\u06a9\u0629\u06c1",
    "\u0627\u0627\u0627\u0627\u064a\u064a\u064a\u0643\u0647\u0647",
    "\u0640",
) | {0x66B: ".", 0x66C: ","}
_OTHER_SCRIPT = r"[^\PL\p{Latin}\p{Greek}\p{Cyrillic}\p{Armenian}]"


class _Spelling(dict[int, Any]):
    """A table for `str.translate` that fills itself."""

    def __init__(self, all_scripts: bool) -> None:
        self.all_scripts = all_scripts

    def __missing__(self, code: int) -> str:
        sign = chr(code).translate(_FORMS)
        if sign and sign.isdecimal():
            sign = str(int(sign))
        elif sign and code < _POINTS_END and unicodedata.combining(sign):
            sign = ""
        elif sign > "\x7f" and unicodedata.category(sign)[0] in "LM":
            latin = anyascii(sign).replace("'", "").replace("`", "")
            if code < _ALPHABETS_END or "LATIN" in unicodedata.name(sign, ""):
                sign = latin
            elif self.all_scripts:  # a Chinese or Korean syllable is a word
                sign = (
                    f" {latin} "
                    if unicodedata.category(sign) == "Lo" and latin.istitle()
                    else latin
                )
        self[code] = sign
        return sign


_spelling = functools.cache(_Spelling)


def romanised(cells: Any, all_scripts: bool = False) -> Any:
    """Return an Arrow array of strings with Western digits, and alphabets in Latin letters."""
    import pyarrow as pa
    import pyarrow.compute as pc

    foreign = pc.invert(pc.string_is_ascii(cells)).fill_null(False)
    if not pc.any(foreign).as_py():
        return cells
    coded, table = cells.filter(foreign).dictionary_encode(), _spelling(all_scripts)
    texts = coded.dictionary.to_pylist()
    plain = [unicodedata.normalize("NFKC", text).translate(table) for text in texts]
    return pc.replace_with_mask(cells, foreign, pa.array(plain, cells.type).take(coded.indices))


def mixes_scripts(cells: Any) -> bool:
    """Tell whether some cells are in one of the later scripts, and others in Latin letters."""
    import pyarrow.compute as pc

    other = pc.match_substring_regex(cells, _OTHER_SCRIPT)
    latin = pc.and_not(
        pc.match_substring_regex(cells, r"\p{Latin}{2}\W+\p{Latin}|\p{Latin}{5}"), other
    )
    return bool(pc.any(other).as_py() and pc.any(latin).as_py())

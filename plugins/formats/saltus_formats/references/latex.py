"""Turns the LaTeX in a BibTeX field into plain text, and back."""

import functools
import re
import unicodedata

# BibTeX counts a brace even after a backslash, so a brace is written by its name.
_NAMED = {
    "\\": "textbackslash",
    "{": "textbraceleft",
    "}": "textbraceright",
    "~": "textasciitilde",
    "^": "textasciicircum",
}
_ESCAPES = str.maketrans(
    {mark: f"\\{name}{{}}" for mark, name in _NAMED.items()} | {c: f"\\{c}" for c in "&%$#_"}
)
_IN_LINKS = str.maketrans({"\\": "%5C", "{": "%7B", "}": "%7D"})
_KNOWN = {name: mark for mark, name in _NAMED.items()} | {
    "textless": "<",
    "textgreater": ">",
    "textbar": "|",
    "textunderscore": "_",
    "TeX": "TeX",
    "LaTeX": "LaTeX",
}
_STYLE = re.compile(r"em|it|bf|sc|rm|tt|sf|sl|relax|protect|\w+(shape|series|family)")
_MARKUP = re.compile(
    r"""(?P<accent>\\(?:['"`^~=.]|[bcdHkruv](?![A-Za-z]))\ ?(?:\{\\?[^\W\d]\}|\\[ij]\b\ ?|[^\W\d]))
    | \\(?P<name>[A-Za-z]+)(?P<after>\{\}|\ ?)
    | \\(?P<mark>.)
    | \$(?P<math>[\\^_{][^$]{0,200})\$
    | [{}~]""",
    re.VERBOSE | re.DOTALL,
)


def escape_bibtex(text: str, link: bool = False) -> str:
    """Return a BibTeX value in which every character of `text` stands for itself.

    A `link` is the value of `url` or `doi`, which LaTeX takes verbatim.
    """
    text = re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", text)
    text = text.translate(_IN_LINKS if link else _ESCAPES)
    # Readers take "@word{" or "@word(" for the start of the next entry.
    return re.sub(r"@(?=\w*+\s*+[{(])", "{@}", text)


def plain(latex: str) -> str:
    """Unlike LaTeX, keep `%`, `&` and `$` as they are: exporters leave them bare."""
    return unicodedata.normalize("NFC", _MARKUP.sub(_replacement, latex))


def _replacement(found: re.Match[str]) -> str:
    if found["accent"]:
        return _symbol(re.sub(r"\\([ij])\b ?", r"{\1}", found["accent"]))
    if found["math"]:
        return plain(re.sub(r"(?<!\\)[_^]", "", found["math"]))
    if name := found["name"]:
        takes_text = found.string.startswith("{", found.end()) and not found["after"]
        symbol = _KNOWN.get(name) or _symbol(f"\\{name}{{}}")
        return symbol or ("" if takes_text or _STYLE.fullmatch(name) else found[0])
    if mark := found["mark"]:
        return " " if mark in "\\,; \n" else "" if mark in "-/" else mark
    # Between words a tilde is a space. Before a number it means "about".
    is_tie = found[0] == "~" and found.string[found.start() - 1 : found.start()].strip(" (/")
    return " " if is_tie else found[0].strip("{}")


@functools.lru_cache(maxsize=4096)
def _symbol(macro: str) -> str:
    from pylatexenc.latex2text import LatexNodes2Text

    try:
        return str(LatexNodes2Text().latex_to_text(macro)).strip()
    except Exception:  # a macro that lacks its arguments fails in many ways
        return ""

"""Puts back the spaces that a PDF has lost or moved, as in "Phys .Rev .D 7 ,2850 ( 1973)".

Only spaces change, and those of a well typed reference stay as they are.
"""

import re

from saltus_citations.identifiers import identifiers

_LETTER = r"[^\W\d_]"
_UNSPACED = r"[\u3040-\u9fff]"  # Chinese and Japanese
_DASH = r"[-\u2010-\u2013\u2212]"
_RULES = (
    (r"^([^\"]*?) ?\" ?([^\"]*?) ?\" ?([^\"]*)$", r'\1 "\2" \3'),
    (r"(?<=[(\[]) (?=\")|(?<=[\u3001\u3002\uff0c\uff0e\uff1a\uff1b]) ", ""),
    (r"(?<=\d) \. ?(?=\d{1,3}\b)", "."),
    (r" ([,;:?!)\]\u201d]|\.(?![A-Z]{3}))(?=[\w(\[\u201c])", r"\1 "),
    (r" (?=[,;:?!)\]\u201d]|\.(?![A-Z]{3}))", ""),
    (r" ?([(\[]) ", r" \1"),
    (r"(?<=[(\[]) ", ""),
    (rf"(?<=\d) ?({_DASH}) ?(?=\d)", r"\1"),
    (rf"(?<=[\w.]) (?=-{_LETTER})|(?<=\w-) (?!(?:and|or|to|und|oder|et|y)\b)(?=\w)", ""),
    (rf"(?<={_LETTER}|\.)([,;:])(?=(?!{_UNSPACED}){_LETTER}(?:{_LETTER}|[. ]))", r"\1 "),
    (r"(?<=[a-z]{2}\.)(?=[A-Z](?![A-Z]))|(?<=\b[A-Z]\.)(?=[A-Z][a-z]|and\b)", " "),
    (r"\b(and|for|in|of|the)(?=[A-Z](?:[a-z]{2}|\b))", r"\1 "),
    (r"\bet(?=al\b)", "et "),
    (r"(?<=\d) (?=(?:st|nd|rd|th)\b(?!\.))", ""),
    (r"(?<=\w) (?=['\u2019]s\b)", ""),
)
_COMPILED = [(re.compile(pattern), replacement) for pattern, replacement in _RULES]
_HELD = "\ue000"  # stands for an identifier, whose punctuation takes no spaces


def respaced(text: str) -> str:
    if _HELD in text:
        return text
    held = []
    for each in reversed(identifiers(text)):
        own = text[each.start : each.end]
        held.append(own.replace(" ", "") if each.kind in ("doi", "url") else own)
        text = f"{text[: each.start]}{_HELD}{text[each.end :]}"
    for pattern, replacement in _COMPILED:
        text = pattern.sub(replacement, text)
    text = re.sub(rf"(?<=[\w,;.]){_HELD}", f" {_HELD}", text) if held else text
    text = re.sub(rf"{_HELD}([,;.]?)(?=\w)", rf"{_HELD}\1 ", text) if held else text
    return " ".join(re.sub(_HELD, lambda _: held.pop(), text).split())

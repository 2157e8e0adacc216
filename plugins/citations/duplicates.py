"""Cites a labelled reference again in another style, and invents other papers much like it."""

import itertools
import re

import numpy as np

from saltus_citations.names import OTHERS, parse_names
from saltus_citations.papers import Citation, year_of

Fields = list[tuple[str, str]]  # label and text, in order
NAME_STYLES = ("{f}, {i}", "{i} {f}", "{f} {c}", "{g} {f}", "{f}, {g}")
ESSENTIAL = ("author", "title")
VENUES = ("journal", "container-title")


def fields_of(tokens: list[str], labels: list[str]) -> Fields:
    runs = itertools.groupby(zip(labels, tokens, strict=True), lambda pair: pair[0])
    return [(label, " ".join(token for _, token in run)) for label, run in runs]


def _pick(rng: np.random.Generator, *choices: str) -> str:
    return choices[rng.integers(len(choices))]


def _authors(text: str, rng: np.random.Generator) -> str:
    style, names = _pick(rng, *NAME_STYLES), []
    for name in (each for each in parse_names(text) if each != OTHERS):
        letters = re.findall(r"[A-Z]", name.given)[: rng.integers(1, 4)]
        initials = " ".join(f"{letter}." for letter in letters)
        names.append(style.format(f=name.family, g=name.given, i=initials, c="".join(letters)))
    names = [name.strip(", ") for name in names] or [text]
    if len(names) > 2 and rng.random() < 0.25:
        return f"{names[0]} et al."
    last = _pick(rng, " and ", ", and ", ", & ", ", ")
    return last.join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _abbreviated(text: str, rng: np.random.Generator) -> str:
    words = [word for word in text.split() if len(word) > 3 or word[0].isupper()] or [text]
    if len(words) > 2 and rng.random() < 0.3:
        return "".join(word[0] for word in words).upper()
    return " ".join(f"{w[: rng.integers(3, 6)]}." if len(w) > 6 else w for w in words)


def _restyled(label: str, text: str, rng: np.random.Generator) -> str:
    if label == "author":
        return _authors(text, rng)
    if label == "title":
        text = text.split(":")[0] if rng.random() < 0.1 else text
        return _pick(rng, text, text, text.capitalize(), text.title())
    if label in VENUES:
        text = _abbreviated(text, rng) if rng.random() < 0.4 else text
        return text if label == "journal" else _pick(rng, "In ", "in ", "In: ", "") + text
    if label == "date":
        return year_of(text) or text
    return _pick(rng, "pp. ", "pages ", "") + text if label == "pages" else text


def _punctuated(label: str, text: str, stop: str, rng: np.random.Generator) -> str:
    if label == "title":
        return _pick(rng, f"{text}.", f"{text}{stop}", f'"{text},"', f"\u201c{text}.\u201d")
    if label == "date":
        return _pick(rng, f"({text}).", f"({text})", f"{text}.", f"{text}{stop}")
    return text if text.endswith(".") and stop == "." else text + stop


def _with_slips(text: str, rng: np.random.Generator) -> str:
    rate = 0.015 * (rng.random() < 0.3)
    return "".join(letter for letter in text if not letter.isalpha() or rng.random() >= rate)


def duplicate(fields: Fields, rng: np.random.Generator) -> Fields:
    """Drop some fields, move the date, and mostly restyle the rest."""
    fields = [(f, text) for f, text in fields if f != "citation-number"] or fields
    keep = 0.85 if rng.random() < 0.7 else 0.4
    kept = [
        (label, text)
        for label, text in fields
        if label in ESSENTIAL or rng.random() < (0.9 if label in ("date", *VENUES) else keep)
    ] or fields
    if rng.random() < 0.75:
        stop, dates = _pick(rng, ".", ","), [each for each in kept if each[0] == "date"][:1]
        kept = [each for each in kept if each[0] != "date"]
        place = 1 if kept and kept[0][0] == "author" and rng.random() < 0.5 else len(kept)
        kept[place:place] = dates
        for at, (label, text) in enumerate(kept):
            tokens = text.split()
            bare = Citation(tokens, [label] * len(tokens), 0, {}).fields().get(label)
            if bare and label not in ("editor", "translator", "url", "doi", "isbn"):
                kept[at] = label, _punctuated(label, _restyled(label, bare, rng), stop, rng)
    return [(label, _with_slips(text, rng)) for label, text in kept]


def sibling(fields: Fields, other: Fields, rng: np.random.Generator) -> Fields:
    """Return another paper: by the same authors, or in the same place, or a sequel."""
    theirs, kind = dict(other), rng.random()
    borrowed = ("title", "author") if kind < 0.2 else ("title",) if kind < 0.8 else ()
    shift = int(rng.integers(1, 4)) * (not borrowed or rng.random() < 0.7)

    def changed(label: str, text: str) -> str:
        if label in borrowed:
            return theirs.get(label, text)
        if label == "title":
            words, more = text.split(), theirs["title"].split()
            return " ".join(words[: len(words) // 2] + more[len(more) // 2 :])
        step = {"date": shift, "volume": shift, "pages": int(rng.integers(9, 300))}.get(label, 0)
        return re.sub(r"[1-9]\d*", lambda number: str(int(number[0]) + step), text)

    return [(label, changed(label, text)) for label, text in fields]

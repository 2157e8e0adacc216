"""What a word's spelling says about it, in any script."""

import re

OTHER, UPPER, LOWER = range(3)
_RUNS = re.compile(r"(.)\1+")


def case_of(word: str) -> int:
    return UPPER if word[0].isupper() else LOWER if word[0].islower() else OTHER


def shape_of(word: str) -> str:
    """Return a pattern such as "Aa-0" for "Covid-19"."""
    kinds = (
        "A" if each.isupper() else "a" if each.isalpha() else "0" if each.isdigit() else each
        for each in word[:20]
    )
    return _RUNS.sub(r"\1", "".join(kinds))[:5]


def signature_of(word: str) -> str:
    """Return the class that a rare or unknown word shares its states with."""
    shape = shape_of(word)
    return f"{shape} {word[-2:].lower()}" if shape == "a" else shape


def cues_of(word: str) -> list[str]:
    """Return the word, its shape, its endings and its beginnings."""
    low = word.lower()
    endings = [f"{size}>{low[-size:]}" for size in (1, 2, 3, 4)]
    return [f"={low}", f"~{shape_of(word)}", *endings, f"2<{low[:2]}", f"4<{low[:4]}"]

"""Finds the words by which one value differs from another."""

import re

from rapidfuzz.distance import Indel

# Chinese and Japanese put no spaces between words, so each character counts as one.
_UNSPACED = r"\u3040-\u9fff"
# Not \w, which would cut a letter off from its combining marks.
_WORD = re.compile(rf"[{_UNSPACED}]|[^\s!-/:-@\[-`{{-~\u2010-\u2027\u3000-\u303f{_UNSPACED}]+")


def words_of(text: str) -> tuple[str, ...]:
    return tuple(word.casefold() for word in _WORD.findall(text))


def differences(text: str, other: str) -> list[str]:
    """Cut `text` into pieces, of which those at odd positions are not in `other`.

    Case and punctuation are no difference, and nothing differs from a value without words.
    """
    words = list(_WORD.finditer(text))
    others = words_of(other)
    if not others:
        return [text]
    cuts = [0]
    for step in Indel.opcodes([word[0].casefold() for word in words], others):
        if step.tag != "equal" and step.src_end > step.src_start:
            cuts += [words[step.src_start].start(), words[step.src_end - 1].end()]
    return [text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True)]

"""Reads Penn brackets as they are distributed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from saltus import InputError
from saltus_parsing.treebank.tree import Tree

ROOTS = {"", "ROOT", "TOP", "S1"}
NOT_WORDS = {"-NONE-", "CODE", "ID"}  # traces, comments and sentence numbers
_COMMENT = r"^[*#;<%].*"
_WORD = r"[^\s()]++(?:[^\S\x00-\x7f]++[^\s()]++)*+"  # it may hold thin or no-break spaces
_TOKEN = re.compile(
    rf"\(\s*(?P<tag>[^\s()]+)\s+(?P<word>{_WORD})\s*\)|\(\s*(?P<label>[^\s()]*)|\)|[^\s()]+"
)
_OPENING = re.compile(
    rf"(?:\s|{_COMMENT}\n)*+\(\s*+[^\s()]*+\s*+(?:\(\s*+[^\s()]++\s*+)+(?<=\s)[^\s()]++\s*\)", re.M
)
_IS_COMMENT = re.compile(_COMMENT, re.M)
_HAS_ID = re.compile(r"\(ID\s+[^\s()]+\s*\)\s*\)")
_INDEX = re.compile(r"(?<=.)([-=]\d+)+$")
_FUNCTION = re.compile(r"(?<=.)[-=].*")


class _Open(NamedTuple):
    label: str
    start: int  # word
    at: int  # character


def looks_like_trees(text: str) -> bool:
    return _OPENING.match(text) is not None


def read_trees(text: str, source: str) -> Iterator[Tree]:
    """Yield the trees that have words, less their traces, function tags and root bracket."""
    # The Penn historical corpora close each tree with an ID, and write leaves differently.
    historical = _HAS_ID.search(text) is not None

    def fault(at: int, cause: str) -> InputError:
        return InputError(f"{source}, line {text.count(chr(10), 0, at) + 1}: {cause}")

    tree, stack, resume, began = Tree([], [], []), list[_Open](), 0, 0
    for token in _TOKEN.finditer(text):
        tag, word, label = token.groups()
        at = token.start()
        if at < resume:
            continue
        if tag is not None:
            if not stack:
                raise fault(at, f"{token[0][:40]!r} is outside any tree. Look for an extra ')'.")
            word = "".join(word.split())  # other readers would take it for several words
            if tag not in NOT_WORDS and not (historical and (word == "0" or word[0] == "*")):
                tree.words.append(_without_lemma(word) if historical else word)
                tree.tags.append(_INDEX.sub("", tag))
        elif label is not None:
            if stack and label in ROOTS and text[at - 1] in "\r\n":
                raise fault(began, _unclosed(len(stack)))
            began = began if stack else at
            stack.append(_Open(label, len(tree.words), at))
        elif token[0] == ")":
            if not stack:
                raise fault(at, "this ')' closes nothing. Remove it, or add the missing '('.")
            name, start, _ = stack.pop()
            if name in NOT_WORDS:
                del tree.words[start:], tree.tags[start:]
                while tree.spans and tree.spans[-1][2] > start:
                    tree.spans.pop()
            elif name not in ROOTS and start < len(tree.words):
                tree.spans.append((_FUNCTION.sub("", name), start, len(tree.words)))
            if not stack and tree.words:
                yield tree
                tree = Tree([], [], [])
        elif not stack and (comment := _IS_COMMENT.match(text, at)):
            resume = comment.end()
        elif not any(each.label in NOT_WORDS for each in stack[-2:]):
            raise fault(
                at,
                f"{token[0][:40]!r} has no bracket and tag of its own. Write each word as "
                "(TAG word), and a bracket in a word as -LRB- or -RRB-.",
            )
    if stack:
        raise fault(began, _unclosed(len(stack)))


def _unclosed(count: int) -> str:
    return f"the tree that starts here never closes. Add the missing ')': it is {count} short."


def _without_lemma(leaf: str) -> str:
    """Cut `word-lemma`, where the word and its lemma may have hyphens too."""
    hyphens = [at for at, letter in enumerate(leaf) if letter == "-"]
    return (leaf[: hyphens[len(hyphens) // 2]] or leaf) if hyphens else leaf

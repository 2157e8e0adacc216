"""Turns the accurate parser's trees into lessons, and drops those that WordNet shows are wrong."""

import random
from collections.abc import Iterator, Sequence

import attrs
from clauses import from_action, parts, punctuated
from texts import WORDNET_TAGS, Example

from saltus_parsing.answers import nested
from saltus_parsing.treebank.tree import Tree

OF_ARTICLES = {"CAPTION", "CIT", "HEADING", "TITLE"}  # CRAFT's labels, which other text never has
CLAUSES = {"S", "SQ", "SBARQ", "SINV"}
BARE = 0.1  # the share of WordNet's sentences that stay without a capital and a full stop
FRAGMENTS = 0.5  # the share that is kept of its examples that are no sentences


def as_prose(tree: Tree) -> Tree:
    """Take CRAFT's own labels out. If one was all that held the words together, FRAG does."""
    spans, whole = [each for each in tree.spans if each[0] not in OF_ARTICLES], len(tree.words)
    if len(spans) < len(tree.spans) and (not spans or spans[-1][1:] != (0, whole)):
        spans.append(("FRAG", 0, whole))
    return tree._replace(spans=spans)


def as_sentence(example: Example) -> str:
    """Return the text to parse. A verb's example is nearly always a sentence."""
    text = example.text.strip()
    if example.part != "verb" or not text:
        return text
    return text[0].upper() + text[1:] + "." * text[-1].isalnum()


def _agrees(tree: Tree, example: Example) -> bool:
    tags = [t for w, t in zip(tree.words, tree.tags, strict=True) if w.lower() in example.lemmas]
    if example.part == "verb" and not (tree.spans and tree.spans[-1][0] in CLAUSES):
        return False
    return not tags or any(each.startswith(WORDNET_TAGS[example.part]) for each in tags)


def _commands(
    tree: Tree, example: Example, subjects: Sequence[str], rng: random.Random
) -> Iterator[Tree]:
    """From "She peeled the potatoes", make "Peel the potatoes" and "Did you peel the potatoes?"."""
    for phrase in nested(tree).children[0].children:
        if phrase.label == "VP" and all(each.label != "VP" for each in phrase.children):
            verb, *rest = phrase.children
            lemma = example.lemmas.get(str(verb.word).lower())
            if lemma and verb.label.startswith("VB"):
                base = attrs.evolve(verb, label="VB", word=lemma)
                yield from from_action(attrs.evolve(phrase, children=(base, *rest)), subjects, rng)


def from_wordnet(trees: Sequence[Tree], examples: Sequence[Example]) -> list[Tree]:
    rng, found = random.Random(0), list[Tree]()
    right = [pair for pair in zip(trees, examples, strict=True) if _agrees(*pair)]
    subjects = parts([tree for tree, _ in right])[2]
    for tree, example in right:
        root = tree.spans[-1][0] if tree.spans else ""
        if root in CLAUSES:
            mark = "?" if root.endswith("Q") else "."
            found.append(tree if rng.random() < BARE else punctuated(tree, mark))
        elif rng.random() < FRAGMENTS:
            found.append(tree)
        if example.part == "verb" and root == "S":
            found += _commands(tree, example, subjects, rng)
    return list({str(each): each for each in found}.values())

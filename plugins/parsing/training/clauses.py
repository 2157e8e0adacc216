"""Makes short statements, commands and questions from the clauses inside longer sentences.

Treebanks have few short sentences, and most of those are headings. These have right trees by
construction, though not all make sense.
"""

import random
from collections.abc import Iterator, Sequence

from saltus_parsing.answers import nested
from saltus_parsing.constituent import Constituent
from saltus_parsing.treebank.corpus import as_corpus
from saltus_parsing.treebank.tree import Tree

LONGEST = 10  # words of a clause
FINITE = {"VBD", "VBZ", "VBP", "MD"}
BE = {"am", "is", "are", "was", "were"}
HELPERS = {"do", "does", "did", "have", "has", "had"}
PERSONS = [f"(NP (PRP {each}))" for each in ("you", "you", "I", "we", "they", "he", "she", "it")]
ASKING = ["(VBD did)"] * 3 + [
    f"(MD {each})" for each in "can could will would should shall".split()
]
BEFORE_COMMAND = ["(INTJ (UH please))", "(ADVP (RB never))", "(ADVP (RB just))", "(ADVP (RB now))"]


def punctuated(tree: Tree, mark: str = ".") -> Tree:
    """Give a tree a capital, and a final mark if it has none."""
    words, tags, spans = [tree.words[0][0].upper() + tree.words[0][1:], *tree.words[1:]], *tree[1:]
    if "." in tags[-2:] or not spans or spans[-1][1:] != (0, len(words)):
        return Tree(words, tags, spans)
    return Tree([*words, mark], [*tags, "."], [*spans[:-1], (spans[-1][0], 0, len(words) + 1)])


def _sentence(brackets: str, mark: str = ".") -> Tree:
    return punctuated(as_corpus([f"(ROOT {brackets})"]).trees[0], mark)


def _within(phrase: Constituent) -> str:
    """Return a phrase's brackets, without a capital that it has only from opening its sentence."""
    first = phrase.leaves()[0]
    if first.word == "I" or first.label.startswith("NNP"):
        return str(phrase)
    return str(phrase).replace(str(first), f"({first.label} {str(first.word).lower()})", 1)


def _inverted(subject: Constituent, predicate: Constituent) -> str | None:
    verb, *rest = predicate.children
    word, helps = str(verb.word).lower(), bool(rest) and rest[-1].label == "VP"
    if not rest or not (word in BE or (helps and (word in HELPERS or verb.label == "MD"))):
        return None
    moved = [verb, rest.pop(0)] if rest[0].word in ("n't", "n\u2019t") else [verb]
    return f"(SQ {' '.join([*map(str, moved), _within(subject), *map(str, rest)])})"


def _asked(inverted: str, rng: random.Random) -> Tree:
    if rng.random() < 0.6:
        return _sentence(inverted, "?")
    adverb = rng.choice(("why", "when", "where", "how"))
    return _sentence(f"(SBARQ (WHADVP (WRB {adverb})) {inverted})", "?")


def _from_clause(
    subject: Constituent, predicate: Constituent, rng: random.Random
) -> Iterator[Tree]:
    yield _sentence(f"(S {subject} {predicate})")
    if (inverted := _inverted(subject, predicate)) and rng.random() < 0.5:
        yield _asked(inverted, rng)
    elif predicate.children[0].label != "VBP" and rng.random() < 0.15:
        who = rng.choice(("who", "who", "what"))
        yield _sentence(f"(SBARQ (WHNP (WP {who})) (SQ {predicate}))", "?")


def from_action(action: Constituent, subjects: Sequence[str], rng: random.Random) -> Iterator[Tree]:
    """Yield a command, and at times a question, from a verb phrase in the base form."""
    phrase, mark, chance = _within(action), rng.choice("....!"), rng.random()
    if chance < 0.06:
        yield _sentence(f"(S (VP (VB do) (RB n't) {phrase}))", mark)
    else:
        yield _sentence(f"(S {rng.choice(BEFORE_COMMAND) if chance < 0.14 else ''} {phrase})", mark)
    verb, *rest = action.children
    if rng.random() < 0.4 and str(verb.word).lower() != "be":
        subject = rng.choice(rng.choice((PERSONS, subjects or PERSONS)))
        is_plural = subject.endswith(("you))", "I))", "we))", "they))")) or "NNS" in subject
        helper = rng.choice([*ASKING, *["(VBP do)" if is_plural else "(VBZ does)"] * 3])
        if rest and rest[0].label == "NP" and rng.random() < 0.3:
            left = " ".join([_within(verb), *map(str, rest[1:])])
            yield _sentence(f"(SBARQ (WHNP (WP what)) (SQ {helper} {subject} (VP {left})))", "?")
        else:
            yield _asked(f"(SQ {helper} {subject} {phrase})", rng)


def _is_plain(phrase: Constituent) -> bool:
    words = [str(each.word) for each in phrase.leaves()]
    return len(words) <= LONGEST and all(each[-1].isalnum() for each in words)


def parts(trees: Sequence[Tree]) -> tuple[list[Constituent], list[Constituent], list[str]]:
    """Return the short finite clauses, the short verb phrases in the base form, and subjects."""
    clauses, actions = [], []
    for phrase in (each for tree in trees for each in nested(tree).subtrees()):
        labels = [each.label for each in phrase.children]
        if phrase.label == "S" and labels == ["NP", "VP"]:
            if phrase.children[1].children[0].label in FINITE and _is_plain(phrase):
                clauses.append(phrase)
        elif phrase.label == "VP" and labels[0] == "VB" and "VP" not in labels:
            actions += [phrase] * _is_plain(phrase)
    subjects = [each.children[0] for each in clauses]
    nouns = [e for e in subjects if len(e.leaves()) <= 3 and e.children[-1].label.startswith("NN")]
    return clauses, actions, list(map(_within, nouns))


def short_sentences(trees: Sequence[Tree], rng: random.Random) -> list[Tree]:
    clauses, actions, subjects = parts(trees)
    made = [each for c in clauses for each in _from_clause(c.children[0], c.children[1], rng)]
    made += [each for action in actions for each in from_action(action, subjects, rng)]
    return list({str(each): each for each in made}.values())

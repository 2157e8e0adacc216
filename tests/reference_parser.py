"""Plain answers for the parser's tests. They share no code with it."""

import functools
import itertools
import math
import random
from collections import Counter

import nltk


def random_treebank(seed, count=14):
    """Short trees over two phrases and two tags, with unary chains and flat phrases."""
    rng = random.Random(seed)

    def grow(words):
        if words == 1:
            text = f"({rng.choice('xy')} {rng.choice('abc')})"
        else:
            cuts = sorted(rng.sample(range(1, words), 1 + (words > 2 and rng.random() < 0.3)))
            sizes = [b - a for a, b in itertools.pairwise([0, *cuts, words])]
            text = f"({rng.choice('AB')} {' '.join(map(grow, sizes))})"
        return f"({rng.choice('AB')} {text})" if rng.random() < 0.15 else text

    return [f"(ROOT {grow(rng.randint(1, 4))})" for _ in range(count)]


def rules_of(pcfg):
    """Yield each rule number, with (symbol, place) for its parent and children, and a chance."""
    chances = iter(pcfg.probabilities.tolist())
    for rule, b, c in pcfg.rows.tolist():
        parent, left, right = pcfg.rules[rule].tolist()
        for a in range(pcfg.sizes[parent]):
            yield rule, (parent, a), (left, b), (right, c) if right >= 0 else None, next(chances)


def derivations(pcfg, words):
    """List (chance, tree) for every derivation. `words` has a {(tag, place): chance} a word.

    A tree is a set of (start, end, step), where a step names its rule without the latent states.
    """
    rules = list(rules_of(pcfg))

    @functools.cache
    def lower(state, i, j):
        if j == i + 1:
            return [(words[i][state], {(i, j, ("tag", state[0]))})] if state in words[i] else []
        return [
            (chance * p * q, {(i, j, ("split", k, rule))} | s | t)
            for rule, parent, left, right, chance in rules
            if parent == state and right
            for k in range(i + 1, j)
            for p, s in top(left, i, k)
            for q, t in top(right, k, j)
        ]

    @functools.cache
    def top(state, i, j):
        return [(p, tree | {(i, j, ("same", state[0]))}) for p, tree in lower(state, i, j)] + [
            (chance * p, tree | {(i, j, ("chain", rule))})
            for rule, parent, child, right, chance in rules
            if parent == state and not right
            for p, tree in lower(child, i, j)
        ]

    states = [(symbol, place) for symbol, size in enumerate(pcfg.sizes) for place in range(size)]
    return [
        (root * p, frozenset(tree | {(0, 0, ("root", state[0]))}))
        for state, root in zip(states, pcfg.root, strict=True)
        for p, tree in (top(state, 0, len(words)) if root > 0 else ())
    ]


def max_rule_score(found):
    """Return the best log product of the steps' posteriors."""
    total, mass = sum(chance for chance, _ in found), Counter()
    for chance, tree in found:
        mass.update(dict.fromkeys(tree, chance / total))
    return max(sum(math.log(mass[step]) for step in tree) for tree in {t for _, t in found})


def brackets(text, gold_text):
    """Return a tree's labelled brackets, without the gold tree's punctuation."""
    scored = [
        tag not in (",", ":", ".", "``", "''") for _, tag in nltk.Tree.fromstring(gold_text).pos()
    ]
    found = Counter()

    def walk(tree, start):
        end = start + len(tree.leaves())
        span = sum(scored[:start]), sum(scored[:end])
        if tree.height() > 2:
            if tree.label() != "ROOT" and span[0] < span[1]:
                found[tree.label().replace("PRT", "ADVP"), *span] += 1
            for child in tree:
                start = walk(child, start)
        return end

    walk(nltk.Tree.fromstring(text), 0)
    return found

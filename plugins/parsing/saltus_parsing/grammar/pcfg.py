"""A trained grammar, in the sparse form that a model file holds."""

from typing import NamedTuple

from saltus_parsing.arrays import Array


class Pcfg(NamedTuple):
    """Each symbol has `sizes[symbol]` latent states, numbered in the order of the symbols.

    A *row* is a rule with its children's states fixed. It has one probability for each state of
    the parent.
    """

    sizes: Array
    rules: Array  # int[rules, 3]: parent, left and right symbols; right is -1 in a unary chain
    rows: Array  # int[rows, 3]: the rule, and the place of each child's state within its symbol
    probabilities: Array  # row after row
    root: Array  # float[states]
    frequency: Array  # float[states]: expected count in training
    ancestors: Array  # int[levels, states]: the place of the state that it split from, X-bar first


class Induced(NamedTuple):
    """What training finds."""

    pcfg: Pcfg
    states: Array  # the likeliest place of each step of the forest
    emitted: Array  # float[pairs, places]: expected counts of each word and tag

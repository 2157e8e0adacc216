"""Options for citations that were designed from knowledge of the task, before any discovery."""

import functools

import saltus

_chain = functools.partial(saltus.Option, pass_on=True, best_prefix=True)
DESIGNED = (
    # Rehome a citation, then let it learn from its new cluster.
    _chain("make-singleton", "neighbour", "merge-entities", "any-one", "copy-labels"),
    # Keep merging while a close cluster is left.
    _chain("make-singleton", "neighbour", "merge-entities", "neighbour", "merge-entities"),
    # A better boundary may be what a merge was waiting for.
    _chain("shift-boundary", "neighbour", "merge-entities"),
    # A boundary that is off by one token is often off by more.
    _chain("shift-boundary", "neighbour", "shift-boundary", "neighbour", "shift-boundary"),
    # A new label needs room to pay off.
    _chain("relabel-segment", "neighbour", "shift-boundary"),
    # Pass good labels on to the most similar citation.
    _chain("copy-labels", "neighbour", "copy-labels"),
)

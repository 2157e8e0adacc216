"""Says how the entities differ from those of a previous run, or of one without the labels."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from saltus_coref.deduplication.display import counted, listed, printable
from saltus_coref.deduplication.outputs.outcome import Outcome


def change_figures(outcome: Outcome) -> dict[str, Any]:
    if outcome.changes is None:
        return {}
    figures = {key: getattr(outcome.changes, key) for key in ("new", "merges", "splits", "moves")}
    answers = outcome.resolution.answers
    if len(answers.same):
        labelled = set(outcome.ids[answers.pairs].ravel().tolist())
        figures["unlabelled_changes"] = len(outcome.changes.entities.keys() - labelled)
    return figures


def change_lines(
    outcome: Outcome, totals: dict[str, Any], most: int, name_flags: bool = True
) -> Iterator[str]:
    """Yield a sentence, and then a line for each of the first merges, splits and moves."""
    if (changes := outcome.changes) is None:
        return
    counts = f"{counted(len(changes.merges), 'merge')}, {counted(len(changes.splits), 'split')}"
    moves = [(old, [new]) for old, takers in changes.moves.items() for new in takers]
    counts += f", {counted(len(moves), 'move')}." if moves else "."
    if others := totals.get("unlabelled_changes"):
        counts += f" Of the entities that changed, {others:,} hold no labelled record."
    if outcome.job.history is None:
        yield f"The labels changed: {counts}" if changes.entities else "The labels changed nothing."
    else:
        new = counted(changes.new, "new entity", "new entities")
        yield f"Since the previous run: {new}, {counts}"
    now, then = outcome.ids[changes.moved], changes.origins
    for items, own, other, form in (
        ([*changes.merges.items()], now, then, "merged: {1} -> {0} (moving {2})"),
        ([*changes.splits.items()], then, now, "split: {0} -> {1} (moving {2})"),
        (moves, then, now, "moved: {2} from {0} to {1}"),
    ):
        for one, several in items[:most]:
            names = outcome.job.names.short(changes.moved[(own == one) & np.isin(other, several)])
            yield printable(f"  {form.format(one, listed(several), listed(names, 5))}")
        if len(items) > most:
            yield f"  ... and {len(items) - most:,} more{', which --stats lists' * name_flags}."
    if name_flags and outcome.job.history is None and changes.entities:
        yield "Entities are numbered afresh. To keep their ids, add --previous EARLIER.csv."

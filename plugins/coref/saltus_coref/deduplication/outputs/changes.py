"""Says how the entities differ from those of a previous run, or of one without the labels."""

from collections.abc import Iterator
from typing import Any

from saltus_coref.deduplication.display import counted, listed, printable
from saltus_coref.deduplication.outputs.outcome import Outcome


def change_figures(outcome: Outcome) -> dict[str, Any]:
    if outcome.changes is None:
        return {}
    figures = {name: getattr(outcome.changes, name) for name in ("new", "merges", "splits")}
    answers = outcome.resolution.answers
    if len(answers.same):
        labelled = set(outcome.ids[answers.pairs].ravel().tolist())
        figures["unlabelled_changes"] = len(outcome.changes.entities - labelled)
    return figures


def change_lines(outcome: Outcome, totals: dict[str, Any], most: int) -> Iterator[str]:
    """Yield a sentence, and then a line for each of the first merges and splits."""
    if outcome.changes is None:
        return
    merges, splits = outcome.changes.merges, outcome.changes.splits
    counts = f"{counted(len(merges), 'merge')}, {counted(len(splits), 'split')}."
    if others := totals.get("unlabelled_changes"):
        counts += f" Of the entities that changed, {others:,} hold no labelled record."
    if outcome.job.history is None:
        yield f"The labels changed: {counts}" if merges or splits else "The labels changed nothing."
    else:
        new = counted(outcome.changes.new, "new entity", "new entities")
        yield f"Since the previous run: {new}, {counts}"
    moved = outcome.changes.moved
    for changes, where, form in (
        (merges, outcome.ids[moved], "merged: {1} -> {0}"),
        (splits, outcome.changes.origins, "split: {0} -> {1}"),
    ):
        for one, several in [*changes.items()][:most]:
            names = listed(outcome.job.names.short(moved[where == one]), 5)
            yield printable(f"  {form.format(one, listed(several))} (moving {names})")
        if len(changes) > most:
            yield f"  ... and {len(changes) - most:,} more, which --stats lists."
    if outcome.job.history is None and (merges or splits):
        yield "Entities are numbered afresh. To keep their ids, add --previous EARLIER.csv."

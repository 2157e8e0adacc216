"""Says in words what a run decided and what it found."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

import saltus
from saltus_coref.deduplication.display import aligned, counted, listed, printable, shorten
from saltus_coref.deduplication.job import Job
from saltus_coref.deduplication.outputs.changes import change_lines
from saltus_coref.deduplication.outputs.outcome import Outcome
from saltus_coref.matching.kinds.row_kinds import ROW_KINDS
from saltus_coref.pipeline.stages import DOUBTFUL

SHOWN = 20  # sources, merges or splits. --stats has them all.
MANY_FALSE, FEWEST_FALSE = 0.15, 3  # the share of the merges, and their number, to warn of


def reading(job: Job) -> Iterator[str]:
    """Yield the lines that say how the input was understood."""
    records, history = job.records, job.history
    given = len(records) - (len(history.carried) if history else 0)
    yield f"Read {counted(given, 'record')}."
    if history is not None:
        earlier = printable(history.table.name)
        known = int(np.count_nonzero(history.before[len(history.carried) :] >= 0))
        if len(history.carried):
            yield f"They are added to {counted(len(history.carried), 'record')} of {earlier}."
        if known or not len(history.carried):
            by = "id" if records.id else "content"
            edited = f" ({history.edited:,} with other values now)" if history.edited else ""
            yield f"Matched {known:,} of them to {earlier} by {by}{edited}."
        if known > len(history.carried) > 0:
            yield "If the input is the whole data, --drop-missing drops the rows that it lacks."
        if history.dropped:
            yield f"Left out {counted(history.dropped, 'earlier record')} that the input lacks."
    if job.labels.pairs:
        verdicts = [label.same for label in job.labels.pairs]
        how = "" if records.id else " Without --id, they name records by number, from 1."
        yield f"Labels: {verdicts.count(True):,} same, {verdicts.count(False):,} different.{how}"
    if job.clean is not None:
        yield f"Taken to hold no duplicates: {printable(listed(job.clean.names))}."


def warnings(job: Job) -> Iterator[str]:
    if job.settings.prefer and not job.settings.one_each:
        yield "--prefer picks the record that --merged keeps. Without it, all are kept."
    if (history := job.history) is None:
        return
    if history.rewritten:
        yield printable(
            f"Most rows of {history.table.name} are in the input but for their "
            f"{listed(history.rewritten)}, so the output has both. If a spreadsheet rewrote "
            "those values, match the rows with --id, or use the output as saltus wrote it."
        )


def findings(outcome: Outcome, totals: dict[str, Any]) -> Iterator[str]:
    if totals["records"] > 1:
        yield from weights(totals, outcome.job.model)
    for source, names in totals["only_in"].items():
        yield printable(f"Only {shorten(source, 60) or 'the blank source'} has: {listed(names)}.")
    sizes = outcome.sizes
    yield count(totals, int(np.count_nonzero(sizes > 1)), int(sizes.max(initial=0)))
    yield from errors(totals)
    yield from siblings(totals)
    yield from _controls(totals)
    if apart := totals["left_apart"]:
        pairs = "; ".join(f"{first} and {second}" for first, second in apart[:3])
        more = "; and others, which --stats lists" * (len(apart) > 3)
        yield printable(f"Left apart, but in doubt: {pairs}{more}.")
    if totals["doubtful"]:
        doubt = f"Confidence is below {DOUBTFUL} for {counted(totals['doubtful'], 'record')}."
        yield doubt + ("" if outcome.job.settings.report else " Review with --report FILE.html.")
    if totals["sources"]:
        yield from _review_counts(totals)
    if lost := totals.get("values_lost"):
        yield (
            f"--merged leaves {counted(lost, 'blank')} that only a contradicting record fills. "
            "--combine takes those too."
        )
    if totals.get("taught"):
        yield "The labels are enough to learn from, so they change the odds of other pairs too."
    if clean := totals.get("found_clean"):
        yield printable(
            f"They show no duplicates within {listed(clean)}, so none is merged there. "
            "If there are some, label one pair the same."
        )
    yield from change_lines(outcome, totals, SHOWN)


def _controls(totals: dict[str, Any]) -> Iterator[str]:
    if others := totals["thresholds"]:
        counts = ", ".join(f"{count:,} at {threshold}" for threshold, count in others.items())
        yield f"--threshold is {totals['threshold']}. Others would find about: {counts}."
    for rule, own in totals["rules"].items():
        if "parted" in own:
            yield printable(f"{rule} parts {counted(own['parted'], 'pair')} that would match.")
        else:
            shared = own.get("value") or ("row" in own and f"that of {own['row']}")
            most = f". The most, {own['most']:,}, share {shared}" if shared else ""
            yield printable(f"{rule} joins {counted(own['joined'], 'record')}{most}.")


def errors(totals: dict[str, Any]) -> Iterator[str]:
    if totals["duplicates"]:
        wrong = totals["false_merges"]
        yield f"Estimated false merges: {f'about {wrong:,}' if wrong else 'under 1'}."


def siblings(totals: dict[str, Any]) -> Iterator[str]:
    if apart := totals["siblings"]:
        yield printable(
            f"Left apart: about {counted(apart['pairs'], 'pair')} of alike rows with another "
            f"{listed(apart['differ_in'], 4)}. If such rows are the same, add {apart['flag']}."
        )


def cautions(totals: dict[str, Any]) -> Iterator[str]:
    """Yield the warnings that a result calls for."""
    if totals["false_merges"] >= max(MANY_FALSE * totals["duplicates"], FEWEST_FALSE):
        yield (
            "These columns cannot tell the entities apart well: about "
            f"{totals['false_merges'] / totals['duplicates']:.0%} of the merges may be false. "
            "Review them before you delete anything, or add a column that tells more."
        )
    compared = {e.get("as", name) for name, e in totals["columns"].items() if "agree" in e}
    if compared and compared == {n for names in totals.get("only_in", {}).values() for n in names}:
        yield (
            "The sources have no column in common, so no record can match another source's. "
            "Pair the columns that mean the same with --map."
        )


def weights(totals: dict[str, Any], model: saltus.Model | None) -> Iterator[str]:
    rows = [["column", "kind", "agree", "differ"]]
    for name, column in totals["columns"].items():
        if "agree" in column:
            log_odds = [f"{column[key]:+.1f}" for key in ("agree", "differ")]
            row = [shorten(column.get("as", name), 60), column["kind"], *log_odds]
            rows += [row] * ("as" not in column or row not in rows)
    if len(rows) > 1:
        yield from ("  " + line for line in aligned(rows, numeric=(2, 3)))
        if model is not None:
            yield f"The weights are log odds, from {printable(model.name)}."
        elif totals["learned"]:
            yield "The weights are log odds, learned from these records."
        else:
            yield "The weights are prior log odds: there is too little here to learn from."
    yield from not_compared(totals["columns"], 5)
    if totals["rows"]:
        plural = ROW_KINDS[totals["rows"]].plural
        yield f"The rows are taken for {plural}. --rows can say otherwise."


def not_compared(columns: dict[str, Any], most: int) -> Iterator[str]:
    unused = defaultdict(list)
    for name, column in columns.items():
        if "agree" not in column:
            unused[column["kind"]].append(name)
    if unused:
        groups = "; ".join(f"{listed(names, most)} ({why})" for why, names in unused.items())
        yield f"Not compared: {printable(groups)}."


def count(totals: dict[str, Any], several: int, largest: int) -> str:
    entities = counted(totals["entities"], "entity", "entities")
    if not totals["duplicates"]:
        return f"Found no duplicates: {entities}."
    return (
        f"Found {counted(totals['duplicates'], 'duplicate')}: {entities}, "
        f"{several:,} of more than one record, the largest of {largest:,}."
    )


def _review_counts(totals: dict[str, Any]) -> Iterator[str]:
    sources = list(totals["sources"].items())
    rows = [["source", *(key.replace("_", " ") for key in sources[0][1])]]
    for name, counts in sources[:SHOWN]:
        rows.append([shorten(name, 60) or "(blank)", *(f"{n:,}" for n in counts.values())])
    yield from ("  " + line for line in aligned(rows, numeric=(1, 2, 3)))
    yield from _more(len(sources))
    yield (
        f"Records identified: {totals['records']:,}. Duplicates removed: "
        f"{totals['duplicates']:,}. Records left: {totals['entities']:,}."
    )


def _more(count: int) -> Iterator[str]:
    if count > SHOWN:
        yield f"  ... and {count - SHOWN:,} more, which --stats lists."

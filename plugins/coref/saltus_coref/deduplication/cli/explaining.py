"""`saltus coref explain`: why two records are together or apart."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from saltus import InputError, check_outputs
from saltus_coref.deduplication.cli.comparison import compared
from saltus_coref.deduplication.display import aligned, counted, listed, printable, shorten
from saltus_coref.deduplication.inputs.records import paths_of
from saltus_coref.deduplication.inputs.sources import preference
from saltus_coref.deduplication.job import prepare
from saltus_coref.deduplication.labels.files import Label
from saltus_coref.deduplication.labels.implications import Implications
from saltus_coref.deduplication.outputs.outcome import Outcome
from saltus_coref.deduplication.settings import Settings
from saltus_coref.pipeline.explaining import factors_of


def explain(data: Any, wanted: Sequence[str], settings: Settings) -> Iterator[str]:
    """Resolve the records as `dedupe` would, and yield the lines that explain two of them."""
    check_outputs([], [*paths_of(data), settings.labels, settings.previous, settings.model])
    job = prepare(data, settings)
    first, second = job.names.find(wanted, lambda at: f"Record {'AB'[at]}").tolist()
    if first == second:
        raise InputError(f"A and B are both '{wanted[0]}'. Name two records.")
    found = job.resolve()
    outcome = Outcome.of(job, found, preference(job.records, ()))
    together = found.entity[first] == found.entity[second]
    a, b = job.names.short([first, second])
    yield printable(f"{a} and {b} are {'together' if together else 'apart'}.")
    for letter, row in (("A", first), ("B", second)):
        yield printable(
            f"{letter}: {job.records.table.place(row)}, in entity {outcome.ids[row]} of "
            f"{counted(outcome.sizes[found.entity[row]], 'record')}, "
            f"with confidence {found.confidence[row]:.2f}."
        )
    yield ""
    yield from compared(job.records, (first, second), found.task.columns)
    yield ""
    rows = [["factor", "score", "detail"]]
    for factor, detail, score in factors_of(found, first, second):
        rows.append([shorten(factor, 40), f"{score:+.2f}", shorten(detail, 200)])
    yield from ("  " + line for line in aligned(rows, numeric=[1]))
    yield "Scores are log odds: above 0 speaks for one entity, and below 0 for two."
    if together:
        yield from map(printable, _links(outcome, first, second))


def _links(outcome: Outcome, first: int, second: int) -> Iterator[str]:
    """Say what joins two records of an entity, where it is more than their own likeness."""
    job, found = outcome.job, outcome.resolution
    labelled = Implications(job.labels.pairs, rules=job.rules, about=[first])
    if labelled.same(first, second):
        chain = labelled.chain(first, second)
        places = [e.rule or job.labels.table.place(e.row, short=True) for e in chain]
        if any(each.rule for each in chain):
            yield f"They are joined by: {'; '.join(dict.fromkeys(places))}."
        else:
            yield f"The labels join them: {job.labels.table.name}, {listed(places)}."
        return
    inside = (found.entity[found.pairs] == found.entity[first]).all(axis=1) & (found.log_odds > 0)
    links = [Label(a, b, True) for a, b in found.pairs[inside].tolist()]
    alike = Implications([*links, *(each for each in job.labels.pairs if each.same)])
    if alike.same(first, second) and len(chain := alike.chain(first, second)) > 1:
        names = job.names.short(np.array([first, *(each.second for each in chain)]))
        steps = [f"{a} matches {b}" for a, b in pairwise(names)]
        yield f"They are joined through other records: {listed(steps)}."

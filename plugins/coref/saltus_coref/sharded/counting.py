"""The whole table's counts of terms, which stay on the workers."""

from typing import Any

import numpy as np

from saltus_coref.sharded.batch import Batch
from saltus_coref.sharded.folding import Distinct
from saltus_coref.sharded.mail import Mail
from saltus_coref.sharded.stages import Stages
from saltus_coref.text.rarity import Counts, count_terms, summed, table_size


def count_all(stages: Stages, records: Distinct, shares: Mail | None) -> Any:
    """Return a task whose result is the `Counts`.

    A table of counters is large, so there is one a worker. Sums of integers do not depend on that.
    """
    lanes, size = min(stages.workers, stages.parts), table_size(records.letters)
    tables = stages.mail(lanes, 1)
    stages.each(_count_terms, records.batches, shares, size, tables, count=lanes)
    return stages.executor.submit(_sum_counts, tables)


def _count_terms(lane: int, batches: Mail, shares: Mail | None, size: int, tables: Mail) -> None:
    total: list[Counts] = []
    for part in range(lane, batches.senders, tables.senders):
        texts = Batch(*batches.read(part)).records().texts
        share = np.ones(texts.records) if shares is None else shares.read(part)[0]
        total = [summed([*total, count_terms(texts, share, size)])]
    tables.keep(lane, *total[0])


def _sum_counts(tables: Mail) -> Counts:
    total: list[Counts] = []
    for message in tables.messages(0):
        total = [summed([*total, Counts(*message)])]
    return total[0]

"""Numbers the entities in order of first appearance, and writes every row with its own."""

import uuid
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow.parquet as pq

from saltus_coref.arrays import Array
from saltus_coref.deduplication.outcome import DOUBTFUL
from saltus_coref.sharded.folders import PART_NAME
from saltus_coref.sharded.mail import Mail
from saltus_coref.sharded.parts import Layout, Part
from saltus_coref.sharded.rounds import State
from saltus_coref.sharded.stages import Homes, Stages


class Census(NamedTuple):
    entities: int
    several: int  # entities of more than one row
    largest: int
    doubtful: int  # rows


def write_parts(
    stages: Stages, layout: Layout, states: Mail, copies: Mail, scratch: Path, folder: Path
) -> Census:
    homes, members, numbered = stages.homes, stages.mail(), stages.mail()
    firsts = np.cumsum([0, *stages.each(_send_members, homes, states, copies, members)])
    several, largest = np.array(stages.each(_number_entities, homes, members, firsts, numbered)).T
    calls = [(at, part, numbered, scratch, folder) for at, part in enumerate(layout.parts)]
    doubtful = sum(stages.over(_write_parquet, calls))
    return Census(int(firsts[-1]), int(several.sum()), int(largest.max()), doubtful)


def _send_members(at: int, homes: Homes, states: Mail, copies: Mail, members: Mail) -> int:
    """Each row goes to the home of its entity's first. Return how many of those are here."""
    state, (original, copy) = State(*states.read(at)), copies.receive(at)
    names = homes.names(at)[state.entity >= 0]
    rows = homes.places(at, np.r_[names, original])
    entity = state.entity[rows]
    members.send(at, homes.of(entity), np.r_[names, copy], entity, state.confidence[rows])
    return int(np.count_nonzero(state.entity == homes.names(at)))


def _number_entities(
    at: int, homes: Homes, members: Mail, firsts: Array, numbered: Mail
) -> tuple[int, int]:
    names, entity, confidence = members.receive(at)
    _, number, sizes = np.unique(entity, return_inverse=True, return_counts=True)
    numbered.send(at, homes.of(names), names, firsts[at] + number, confidence)
    return int(np.count_nonzero(sizes > 1)), int(sizes.max(initial=0))


def _write_parquet(at: int, part: Part, numbered: Mail, scratch: Path, folder: Path) -> int:
    table, (names, entity, confidence) = part.read(), numbered.receive(at)
    order = np.argsort(names)
    confidence = np.round(confidence[order].astype(np.float64), 4)
    for name, values in (("entity", entity[order]), ("confidence", confidence)):
        table = table.with_column(table.free_name(name), values)
    # The draft is outside the folder, so a worker that is killed leaves nothing in it.
    draft = scratch / uuid.uuid4().hex
    pq.write_table(table.to_arrow(), draft)
    draft.replace(folder / PART_NAME.format(at))
    return int(np.count_nonzero(confidence < DOUBTFUL))

"""Trajectories: the accepted moves of a search (Singh 2009, 3.3)."""

from collections.abc import Iterator, Mapping

import attrs
import numpy as np

from saltus.compiler.buffer import IntBuffer
from saltus.compiler.layout import Array
from saltus.compiler.struct import Struct, python_only, struct
from saltus.moves.move import Move
from saltus.moves.option import Step
from saltus.moves.relations import Relations
from saltus.state.world import World, entry_of

Variable = tuple[str, int]  # its kind and index


@attrs.frozen(eq=False)
class Ragged:
    """One list of numbers a move: list i is `values[starts[i] : starts[i + 1]]`."""

    starts: Array
    values: Array

    def __getitem__(self, move: int) -> Array:
        return self.values[self.starts[move] : self.starts[move + 1]]


@attrs.frozen(eq=False)
class Trajectory:
    """Accepted moves, in order. Iterate over it to read them.

    One from a search also holds its start and its writes, so discovery can replay its states.
    """

    _steps: tuple[Step, ...]  # the proposers and options that it may contain
    _signatures: tuple[tuple[str, ...], ...]  # the kinds of each step's arguments
    _kinds: Mapping[str, range]  # the cells of each kind
    _moves: Array = attrs.field(repr=False)  # an index into the steps for each move
    _arguments: Ragged = attrs.field(repr=False)
    _changed: Ragged = attrs.field(repr=False)
    _world: World | None = attrs.field(default=None, repr=False)
    _start: Array | None = attrs.field(default=None, repr=False)
    _writes: Ragged | None = attrs.field(
        default=None, repr=False
    )  # the cell above, its value below

    def __len__(self) -> int:
        return len(self._moves)

    def __iter__(self) -> Iterator[tuple[Step, list[Variable], list[Variable]]]:
        """Yield each move's proposer or option, its arguments, and what it changed."""
        for at, code in enumerate(self._moves):
            yield (
                self._steps[code],
                self._named(self._arguments[at]),
                self._named(self._changed[at]),
            )

    def _named(self, cells: Array) -> list[Variable]:
        kinds = self._kinds.items()
        return [(k, c - span.start) for c in cells.tolist() for k, span in kinds if c in span]


@struct
class RaggedBuffer(Struct):
    starts: IntBuffer
    values: IntBuffer

    def __init__(self) -> None:
        self.starts, self.values = IntBuffer(), IntBuffer()
        self.end_list()

    def end_list(self) -> None:
        self.starts.push(self.values.length)

    @python_only
    def frozen(self) -> Ragged:
        return Ragged(self.starts.array(), self.values.array())


@struct
class Recorder(Struct):
    relations: Relations
    moves: IntBuffer
    arguments: RaggedBuffer
    changed: RaggedBuffer
    writes: RaggedBuffer

    def __init__(self, relations: Relations, start: Array) -> None:
        self.relations, self.moves, self.start = relations, IntBuffer(), np.array(start)
        self.arguments, self.changed, self.writes = RaggedBuffer(), RaggedBuffer(), RaggedBuffer()

    def record(self, world: World, step: int, move: Move) -> None:
        """Add a move that is about to be accepted."""
        self.moves.push(step)
        for at in range(move._arity):
            self.arguments.values.push(move._kinds[at]._cell(move.arguments[at]))
        self.relations.complete(move._changed)
        for at in range(move._changed.length):
            self.changed.values.push(move._changed.items[at])
        for at in range(world._journal.length):
            cell = world._journal.items[at] >> 32
            self.writes.values.push(entry_of(cell, world._cells[cell]))
        self.arguments.end_list()
        self.changed.end_list()
        self.writes.end_list()

    @python_only
    def trajectory(self, world: World, steps: tuple[Step, ...], moves: list[Move]) -> Trajectory:
        return Trajectory(
            steps,
            tuple(tuple(kind._kind for kind in move._kinds) for move in moves),
            {name: range(v._first, v._first + len(v)) for name, v in world._kinds.items()},
            self.moves.array(),
            self.arguments.frozen(),
            self.changed.frozen(),
            world,
            self.start,
            self.writes.frozen(),
        )

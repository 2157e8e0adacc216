"""The state of a search: its cells, the journal that undoes writes to them, and its generator."""

import weakref
from typing import Any

import numpy as np

from saltus.compiler.buffer import IntBuffer
from saltus.compiler.kernel import kernel, rarely
from saltus.compiler.layout import Array
from saltus.compiler.routine import Routine
from saltus.compiler.struct import (
    FloatPointer,
    Int8Pointer,
    Int32Pointer,
    Int64Pointer,
    Struct,
    python_only,
    struct,
)

CACHE, VARIABLE, TOUCHED = range(3)  # what a cell is
MASK = 0xFFFFFFFF
SIGN = 0x80000000
READS_PER_CALL = 10.0  # journal writes or factor reads that take about as long as a call


@kernel
def entry_of(cell: int, value: int) -> int:
    """Pack a write into one word: the cell above, the value below."""
    return cell << 32 | value & MASK


@kernel
def value_in(entry: int) -> int:
    return (entry & MASK ^ SIGN) - SIGN


@struct
class World(Struct):
    """Holds every variable and cache of one problem, and the only source of randomness."""

    _cells: Int32Pointer
    _floats: FloatPointer  # the same memory: a float takes two cells
    _before: Int32Pointer  # each variable's value at the last checkpoint
    _state: Int8Pointer  # CACHE, VARIABLE, or TOUCHED since the last checkpoint
    _touched: Int32Pointer
    _touches: int
    _size: int
    _journal: IntBuffer  # one word a write: the cell above, its old value below
    _generator: Int64Pointer
    _held: int  # the number, from 1, of the structure that holds an edit; 0 if none does
    _rated: bool  # the templates have scored that edit
    _make: Routine  # makes it
    _jumps: int
    _samples: int
    _accepted: int
    _calls: int  # runs of a primitive proposer
    _reads: int  # their writes to the journal and, under a budget or an agenda, factors read

    def __init__(self, seed: int = 0) -> None:
        self._cells = self._floats = self._before = self._state = self._touched = np.zeros(0)
        self._journal = IntBuffer()
        self._generator = np.zeros(4)
        self._kinds = dict[str, Any]()
        self._relations = list[Any]()  # partitions
        self._runs, self._ownerships = list[Any](), list[Any]()
        self._lists = list[Any]()
        self._edits = list[Any]()  # of each structure that holds its writes
        self._make = Routine(_make_unscored, weakref.proxy(self))
        self._scope: tuple[str, ...] = ()  # the composed domains being built, outermost first
        self._seed(seed)

    def randint(self, bound: int) -> int:
        """Draw an integer from 0 up to, but not including, `bound`."""
        if not 0 < bound <= SIGN:
            raise ValueError("randint needs 0 < bound <= 2**31")
        return (self._draw() * int(bound)) >> 32

    def random(self) -> float:
        """Draw a float strictly between 0 and 1."""
        return (self._draw() + 0.5) / (MASK + 1)

    def spend(self, reads: int) -> None:
        """Count so many reads of memory as work, of which a budget has only so much."""
        self._reads += reads

    def work(self) -> float:
        """Return the work so far. It stands in for time, so that a seed fixes the result."""
        return self._samples + self._calls + self._reads / READS_PER_CALL

    def moves(self) -> int:
        """Return how many moves have begun. A copy of the state can tell by it that one is over."""
        return self._samples

    def jumps(self) -> int:
        """Return how often variables were set outside a move, as by `load` or `assign`."""
        return self._jumps

    def cell_count(self) -> int:
        """Return how many 32-bit integers a copy of the state takes."""
        return self._size

    def save(self, copies: Any, first: int) -> None:
        """Copy the state into an array of int32, from the index `first` on. Between moves only."""
        cells = self._cells
        for cell in range(self._size):
            copies[first + cell] = cells[cell]

    def load(self, copies: Any, first: int) -> None:
        """Go to a state that `save` has copied. A gain table must then be loaded too."""
        cells, before = self._cells, self._before
        self._jumps += 1
        for cell in range(self._size):
            cells[cell] = before[cell] = copies[first + cell]

    def _catch_up(self) -> None:
        """Make the edit that is held, if there is one."""
        if rarely(self._held):
            self._make.run()

    def _draw(self) -> int:
        # sfc32. No step overflows 63 bits, so Python's integers and the machine's agree.
        state = self._generator
        a, b, c, count = state[0], state[1], state[2], state[3]
        bits: int = (a + b + count) & MASK
        state[0] = b ^ (b >> 9)
        state[1] = (c * 9) & MASK
        state[2] = ((c << 21 | c >> 11) + bits) & MASK
        state[3] = (count + 1) & MASK
        return bits

    def _swap_generator(self, saved: Any) -> None:
        """Trade the generator's state for the one in `saved[4:8]`."""
        for at in range(4):
            self._generator[at], saved[4 + at] = saved[4 + at], self._generator[at]

    def _write(self, cell: int, value: int) -> None:
        cells = self._cells
        self._journal.push(entry_of(cell, cells[cell]))
        cells[cell] = value

    def _touch(self, cell: int) -> None:
        if self._state[cell] == VARIABLE:
            self._state[cell] = TOUCHED
            self._touched[self._touches] = cell
            self._touches += 1

    def _checkpoint(self) -> None:
        """Make the present what `before` refers to."""
        for at in range(self._touches):
            cell = self._touched[at]
            self._before[cell] = self._cells[cell]
            self._state[cell] = VARIABLE
        self._touches = 0

    def _rebase(self) -> None:
        """Make the start of the journal what `before` refers to, across any checkpoints."""
        for at in range(self._journal.length - 1, -1, -1):
            entry = self._journal.items[at]
            self._before[entry >> 32] = value_in(entry)
            self._touch(entry >> 32)

    def _undo(self, mark: int) -> None:
        """Go back to when the journal had `mark` entries, which must have been a checkpoint."""
        entries, cells, before = self._journal.items, self._cells, self._before
        for at in range(self._journal.length - 1, mark - 1, -1):
            entry = entries[at]
            cells[entry >> 32] = before[entry >> 32] = value_in(entry)
        self._journal.length = mark
        self._held = 0
        self._checkpoint()

    def _commit(self) -> None:
        self._catch_up()
        self._checkpoint()
        self._journal.length = 0

    @python_only
    def _count_anew(self) -> None:
        self._samples = self._accepted = self._calls = self._reads = 0

    @python_only
    def _seed(self, seed: int) -> None:
        np.asarray(self._generator)[:] = np.random.SeedSequence(seed).generate_state(4)

    @python_only
    def _allocate(self, count: int, state: int) -> int:
        """Add cells and return the first. Blocks are even, so that floats are aligned."""
        first, extra = len(self._cells), (0, count + count % 2)
        self._cells = np.pad(self._cells, extra)
        self._size = len(self._cells)
        self._floats = np.asarray(self._cells).view(np.float64)
        self._before = np.pad(self._before, extra)
        self._touched = np.pad(self._touched, extra)
        self._state = np.pad(self._state, extra, constant_values=state)
        return first

    @python_only
    def _kind(self, name: str, scope: tuple[str, ...]) -> Any:
        """Return the variables that a joined domain calls so, or None."""
        return self._kinds.get("-".join((*scope, name)), self._kinds.get(name))

    @python_only
    def _snapshot(self) -> Array:
        self._catch_up()
        return np.array(self._cells)

    @python_only
    def _restore(self, values: Array, first: int = 0) -> None:
        """Overwrite cells between moves, with no way back."""
        self._commit()
        self._jumps += 1
        for target in (self._cells, self._before):
            np.asarray(target)[first : first + len(values)] = values


def _make_unscored(world: World) -> None:
    """Until a scorer takes over, an edit has no templates to tell."""
    edits, world._held = world._edits[world._held - 1], 0
    edits._select_held()
    edits._make.run()

"""Bucket elimination (Dechter 1999) over variables of two values."""

import numpy as np

from saltus import Struct, kernel, struct
from saltus_strategies.fields import FloatPointer, Int32Pointer, Int64Pointer
from saltus_strategies.recombination.ordering import WIDTH


@struct
class Buckets(Struct):
    """Variables are numbered in the order of their elimination.

    A *function* is a table over some of them, and lies in the bucket of the first. Its nth
    variable is bit n of an entry's index.
    """

    count: int
    lead: FloatPointer  # by variable: what it scores by itself for 1, over 0
    chosen: Int32Pointer
    head: Int32Pointer  # each bucket's functions, as a linked list
    following: Int32Pointer
    functions: int
    first: Int64Pointer  # each function's offset into the `scores`
    start: Int32Pointer  # and into `variable`
    variable: Int32Pointer
    places: int
    scores: FloatPointer
    used: int
    bit: Int32Pointer  # scratch by variable, all 0 between uses
    index: Int64Pointer
    joint: FloatPointer
    reads: int

    def __init__(self, most: int, places: int, entries: int) -> None:
        """Make room for functions of so many `places` and `entries`, and for every message."""
        self.lead = np.zeros(most)
        self.chosen, self.head, self.bit = np.zeros((3, most), np.int32)
        places += most * WIDTH + 1
        self.following, self.start, self.variable = np.zeros((3, places), np.int32)
        self.first, self.scores = np.zeros(places, np.int64), np.zeros(entries + (most << WIDTH))
        self.index, self.joint = np.zeros(1 << WIDTH, np.int64), np.zeros(1 << WIDTH)

    def clear(self, count: int) -> None:
        self.count, self.functions, self.places, self.used, self.reads = count, 0, 0, 0, 0
        for at in range(count):
            self.head[at] = -1

    def place(self, variable: int) -> None:
        """Add a variable to the next function."""
        self.variable[self.places] = variable
        self.places += 1

    def close(self) -> int:
        """End a function. Return the offset of its entries, which the caller fills."""
        function, bucket, first = self.functions, self.count, self.used
        for place in range(self.start[function], self.places):
            bucket = min(bucket, self.variable[place] + 0)
        self.following[function], self.head[bucket] = self.head[bucket], function
        self.first[function], self.start[function + 1] = first, self.places
        self.functions, self.used = function + 1, first + (1 << self.places - self.start[function])
        return first

    def double(self, entries: int, step: int) -> int:
        """Give the `index` one more bit, which adds a `step`. Return its new length."""
        index = self.index
        for entry in range(entries):
            index[entries + entry] = index[entry] + step
        return 2 * entries


@kernel
def maximise(buckets: Buckets) -> None:
    """Leave the best values in `chosen`. A tie goes to 0."""
    for at in range(buckets.count):
        _eliminate(buckets, at)
    for at in range(buckets.count - 1, -1, -1):
        function, lead = buckets.head[at], buckets.lead[at]
        while function >= 0:
            entry, step = buckets.first[function], 0
            for place in range(buckets.start[function], buckets.start[function + 1]):
                bit = 1 << place - buckets.start[function]
                if buckets.variable[place] == at:
                    step = bit
                else:
                    entry += bit * buckets.chosen[buckets.variable[place]]
            lead += buckets.scores[entry + step] - buckets.scores[entry]
            function = buckets.following[function]
            buckets.reads += 6
        buckets.chosen[at] = lead > 0


@kernel
def _eliminate(buckets: Buckets, at: int) -> None:
    """Add up a bucket's functions, and pass on their best over its own variable."""
    bit, joint, index, scores = buckets.bit, buckets.joint, buckets.index, buckets.scores
    first, function = buckets.places, buckets.head[at]
    while function >= 0:
        for place in range(buckets.start[function], buckets.start[function + 1]):
            other = buckets.variable[place] + 0
            if other != at and not bit[other]:
                bit[other] = 1
                buckets.place(other)
        function = buckets.following[function]
    if buckets.places == first:
        return
    for place in range(first, buckets.places):
        bit[buckets.variable[place]] = 0
    half, function = 1 << buckets.places - first, buckets.head[at]
    for entry in range(half):
        joint[entry], joint[half + entry] = 0.0, buckets.lead[at]
    while function >= 0:
        for place in range(buckets.start[function], buckets.start[function + 1]):
            bit[buckets.variable[place]] = 1 << place - buckets.start[function]
        index[0], entries = buckets.first[function], 1
        for place in range(first, buckets.places):
            entries = buckets.double(entries, bit[buckets.variable[place]] + 0)
        for entry in range(buckets.double(entries, bit[at] + 0)):
            joint[entry] += scores[index[entry]]
        for place in range(buckets.start[function], buckets.start[function + 1]):
            bit[buckets.variable[place]] = 0
        function = buckets.following[function]
        buckets.reads += 16 + half
    message = buckets.close()
    for entry in range(half):
        scores[message + entry] = max(joint[entry], joint[half + entry])

"""Counts the work of a search, so that nothing needs to read a clock."""

from saltus.compiler.kernel import kernel
from saltus.compiler.struct import Struct, struct

ACCESSES_PER_CALL = 10.0  # journal writes or factor reads that take about as long as a call


@kernel
def work(samples: int, calls: int, accesses: int) -> float:
    """Stand in for time, so that a seed fixes the result and no option hides its cost."""
    return samples + calls + accesses / ACCESSES_PER_CALL


@struct
class Effort(Struct):
    calls: int  # runs of a primitive proposer
    accesses: int  # their writes to the journal and, under a budget or an agenda, factors read

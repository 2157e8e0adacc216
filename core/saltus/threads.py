"""Bulk work on several cores. Kernels and most of numpy release Python's lock."""

import functools
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")


@functools.cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

    return ThreadpoolController()


def in_parallel(
    work: Callable[[Item], Answer], items: Iterable[Item], workers: int, halt: Any = None
) -> Iterator[Answer]:
    """Yield `work(item)` for each item, in order, from so many threads.

    BLAS is held to one thread meanwhile, so that sums do not depend on the machine's cores.
    Ctrl-C waits for the items in hand, so keep each short, or let them watch `halt`: an array of
    one boolean, which is set when no more answers are wanted.
    """
    items = list(items)
    with _libraries().limit(limits=1, user_api="blas"):
        if halt is None and (workers == 1 or len(items) < 2):
            yield from map(work, items)
            return
        pool = ThreadPoolExecutor(workers)
        try:
            yield from pool.map(work, items)
        finally:
            if halt is not None:
                halt[0] = True
            pool.shutdown(cancel_futures=True)

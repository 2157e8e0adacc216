"""Tasks on a Dask cluster. Dask runs a lost worker's tasks again."""

import pickle
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any, NamedTuple

import distributed
from distributed.comm import CommClosedError

from saltus import InputError

LOOK_SECONDS, IDLE_SECONDS = 2, 60  # between looks at the workers; to wait when none is left


class _Slot(NamedTuple):
    """Where another task's result goes."""

    number: int


def _call(packed: bytes, *results: Any) -> Any:
    def filled(argument: Any) -> Any:
        if isinstance(argument, _Slot):
            return results[argument.number]
        return list(map(filled, argument)) if type(argument) is list else argument

    function, arguments = pickle.loads(packed)
    return function(*filled(arguments))


def _pack(function: Callable[..., Any], arguments: Sequence[Any]) -> list[Any]:
    """Hide the arguments from Dask, which would search them for its own kinds of task."""
    needed: list[Any] = []

    def marked(argument: Any) -> Any:
        if isinstance(argument, distributed.Future):
            needed.append(argument)
            return _Slot(len(needed) - 1)
        return list(map(marked, argument)) if type(argument) is list else argument

    return [pickle.dumps((function, marked(list(arguments)))), *needed]


class _Halt:
    """Dask cannot stop a task that is running. It only marks it, once its client has gone."""

    def __getitem__(self, _: int) -> bool:
        worker = distributed.get_worker()
        task = worker.state.tasks.get(worker.get_current_task())
        return task is None or task.state == "cancelled"


class DaskExecutor:
    halt = _Halt()

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        # The dashboard groups tasks by the start of their keys.
        key = f"{getattr(function, '__name__', 'task').strip('_')}-{uuid.uuid4().hex}"
        with self._explained():
            return self._client.submit(_call, *_pack(function, arguments), key=key)

    def result(self, task: Any) -> Any:
        manned = time.monotonic()
        with self._explained():
            while not self._finishes(task):
                if self._client.nthreads():
                    manned = time.monotonic()
                elif time.monotonic() - manned > IDLE_SECONDS:
                    raise InputError(
                        f"{self._address}: every worker has gone, and none came back within "
                        f"{IDLE_SECONDS} seconds. See their logs, and run this again."
                    )
            return task.result()

    def everywhere(self, function: Callable[..., Any], *arguments: Any) -> Mapping[str, Any]:
        """These are tasks too, so that a slow one does not hold up its worker's heartbeat."""
        packed, found = _pack(function, arguments), {}
        with self._explained():
            tasks = {
                worker: self._client.submit(_call, *packed, workers=[worker], pure=False)
                for worker in self._client.nthreads()
            }
            for worker, task in tasks.items():
                while not self._finishes(task) and worker in self._client.nthreads():
                    pass
                if task.done():
                    found[worker] = task.result()
        return found

    def _finishes(self, task: Any) -> bool:
        try:
            task.exception(timeout=LOOK_SECONDS)
        except TimeoutError:
            return False
        return True

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except distributed.KilledWorker:
            raise InputError(
                f"{self._address}: one task killed several workers in turn, most likely for lack "
                "of memory. Give each worker more, or fewer threads."
            ) from None
        except ImportError as error:
            raise InputError(
                f"{self._address}: a worker cannot load what it needs ({error}). Install the "
                "same packages on every worker, and restart them."
            ) from None
        except Exception as error:
            lost = isinstance(error, CancelledError | CommClosedError)
            if not lost and self._client.status == "running":
                raise
            raise InputError(
                f"{self._address}: the connection to the scheduler was lost. Run this again."
            ) from None

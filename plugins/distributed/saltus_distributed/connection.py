"""Connects to a Dask cluster, and refuses one that cannot do the work."""

import asyncio
import logging
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from importlib.metadata import version
from typing import Any

import dask
import distributed

from saltus import InputError
from saltus_distributed.executor import DaskExecutor

CONNECT_SECONDS, WORKER_SECONDS = 5, 10
CONFIG = {"distributed.admin.large-graph-warning-threshold": "2GiB"}  # a model is sent in a task


@contextmanager
def connect(address: str) -> Iterator[DaskExecutor]:
    with _quiet(), dask.config.set(CONFIG), _client(address) as client:
        _check(client, address)
        yield DaskExecutor(client, address)


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs tracebacks of the faults that get a message here."""
    names = [name for name in logging.root.manager.loggerDict if name.startswith("distributed")]
    loggers = [each for each in map(logging.getLogger, names) if not each.disabled]
    for logger in loggers:
        logger.disabled = True
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="distributed")
            yield
    finally:
        for logger in loggers:
            logger.disabled = False


class _Client(distributed.Client):  # type: ignore[misc]
    def __del__(self) -> None:
        """One that never connected would wait to close, and then print a traceback."""


def _client(address: str) -> Any:
    try:
        if not address.strip():  # Dask would start a cluster of its own
            raise ValueError
        with suppress(TimeoutError):  # a busy cluster is slow to answer, and the client will tell
            _check_dask(address)
        return _Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except InputError:
        raise
    except OSError:
        raise InputError(
            f"{address}: no Dask scheduler answered within {CONNECT_SECONDS} seconds. Start one "
            "with `dask scheduler`, and give the address that it prints."
        ) from None
    except (TypeError, ValueError, RuntimeError) as error:
        cause = f" ({str(error).rstrip('.')})" if str(error) else ""
        raise InputError(
            f"Dask cannot use the address '{address}'{cause}. Give one such as tcp://HOST:8786."
        ) from None


def _check_dask(address: str) -> None:
    """Dask's own releases cannot work together, and fail in ways that blame other things."""

    async def ask() -> dict[str, Any]:
        security = distributed.Security().get_connection_args("client")
        async with distributed.rpc(
            address, connection_args=security, timeout=CONNECT_SECONDS
        ) as scheduler:
            workers = await scheduler.broadcast(msg={"op": "versions"}, on_error="ignore")
            named = {f"worker {name}": each for name, each in sorted(workers.items())}
            return {"the scheduler": await scheduler.versions(), **named}

    with ThreadPoolExecutor(1) as thread:  # a notebook's thread has an event loop already
        found = thread.submit(lambda: asyncio.run(asyncio.wait_for(ask(), WORKER_SECONDS))).result()
    first = {distributed.__version__: "this machine"}
    for name, each in found.items():
        first.setdefault(each["packages"]["distributed"], name)
    if len(first) > 1:
        listed = ", ".join(f"{name} has {release}" for release, name in first.items())
        raise InputError(
            f"{address}: the versions of Dask differ: {listed}. Install one version of dask and "
            "distributed on all of them, and restart them."
        )


def _check(client: Any, address: str) -> None:
    """Ask through the standard library alone, since saltus may be what is missing."""
    try:
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except TimeoutError:
        raise InputError(
            f"{address}: the scheduler has no workers. Start some with `dask worker {address}`."
        ) from None
    with suppress(OSError):
        _check_dask(address)  # the first workers may only just have come
    wanted, answers = version("saltus"), client.run(version, "saltus", on_error="return")
    found = {f"worker {name}": answer for name, answer in sorted(answers.items())}
    try:
        found["scheduler"] = client.run_on_scheduler(version, "saltus")
    except ImportError:
        found["scheduler"] = None
    for name, answer in found.items():
        if answer != wanted:
            has = f"has saltus {answer}" if isinstance(answer, str) else "lacks saltus"
            raise InputError(
                f"{address}: the {name} {has}. Install saltus {wanted} on the scheduler and on "
                "every worker, and restart them."
            )

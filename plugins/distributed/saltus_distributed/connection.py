"""Connects to a Dask cluster, and refuses one that cannot do the work."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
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
        return _Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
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


def _check(client: Any, address: str) -> None:
    """Ask through the standard library alone, since saltus may be what is missing."""
    try:
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except TimeoutError:
        raise InputError(
            f"{address}: the scheduler has no workers. Start some with `dask worker {address}`."
        ) from None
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

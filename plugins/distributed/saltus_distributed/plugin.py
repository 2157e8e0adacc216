"""Registers Dask as a scheduler. Dask itself loads on first use."""

from contextlib import AbstractContextManager
from importlib.util import find_spec

import saltus


def _connect(address: str) -> AbstractContextManager[saltus.Executor]:
    if find_spec("distributed") is None:
        raise saltus.InputError(
            "--scheduler needs the extra 'dask'. Install it with `pip install 'saltus[dask]'`."
        )
    from saltus_distributed.connection import connect

    return connect(address)


@saltus.hookimpl
def saltus_schedulers() -> list[saltus.Scheduler]:
    return [saltus.Scheduler("dask", ["tcp", "tls"], _connect)]

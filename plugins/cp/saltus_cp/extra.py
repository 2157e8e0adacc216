"""Names the extra that CPMpy comes with."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needing_cpmpy() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] != "cpmpy":
            raise
        from saltus import InputError

        raise InputError("This needs CPMpy. Install it with: pip install 'saltus[cp]'") from None

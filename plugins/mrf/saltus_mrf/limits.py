"""How large a model may be. Each limit is checked before what it limits is allocated."""

from saltus import InputError

MAX_VARIABLES = 50_000_000
MAX_UNUSED = 1_000_000  # variables that a list of terms declares, and never names
MAX_VALUES = 1_000_000  # of one variable
MAX_FACTORS = 200_000_000
MAX_TABLE = 100_000_000  # entries
MAX_ENTRIES = 1_000_000_000  # of all the tables
MAX_SCORE = 1e100  # of a log or a coefficient, so that no sum or square of them overflows


def check_count(place: str, count: float, limit: int, what: str) -> None:
    if count > limit:
        shown = f"{count:,.0f}" if count < 1e15 else "over 10^15"
        raise InputError(
            f"{place}: that makes {shown} {what}, and the limit is {limit:,}. "
            "Correct the size, or make the model smaller."
        )

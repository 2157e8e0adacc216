"""The settings of `sample`."""

import math
import numbers
from typing import Any

import attrs

from saltus.errors import InputError
from saltus.search.settings import check_start, name_list

MOST_CHAINS = MOST_RUNGS = 1024


def _whole(least: int, most: int = 2**62) -> Any:
    def check(_: Any, field: Any, value: Any) -> None:
        if value is not None and not (hasattr(value, "__index__") and least <= value <= most):
            span = f"{least} up" if most == 2**62 else f"{least} to {most}"
            raise InputError(f"{field.name} must be a whole number from {span}, not {value!r}.")

    return check


def _positive(_: Any, field: Any, value: Any) -> None:
    if value is not None and not (isinstance(value, numbers.Real) and 0 < float(value) < math.inf):
        raise InputError(f"{field.name} must be a number above 0, not {value!r}.")


def _share(_: Any, field: Any, value: Any) -> None:
    if not (isinstance(value, numbers.Real) and 0 <= float(value) < 1):
        raise InputError(
            f"{field.name} is a share of the budget, from 0 to below 1, not {value!r}."
        )


def _no_options(_: Any, __: Any, value: Any) -> None:
    if not (isinstance(value, str | list | tuple) and value in ("none", [], ())):
        raise InputError(
            "Options are for search only: their forward-backward ratio is unknown, so the draws "
            "would not have the model's distribution. Leave them out."
        )


@attrs.frozen(kw_only=True)
class SamplingPlan:
    """`draws` are those of each chain, and `thin` the sweeps from one to the next."""

    seed: int = attrs.field(default=0, validator=_whole(0))
    seconds: float | None = attrs.field(default=None, validator=_positive)
    draws: int | None = attrs.field(default=None, validator=_whole(1, 10**12))
    chains: int = attrs.field(default=4, validator=_whole(1, MOST_CHAINS))
    warmup: float = attrs.field(default=0.2, validator=_share)
    thin: int = attrs.field(default=1, validator=_whole(1, 10**6))
    rungs: int | None = attrs.field(default=None, validator=_whole(1, MOST_RUNGS))
    temperature: float = attrs.field(default=1.0, validator=_positive)
    proposers: tuple[str, ...] | None = attrs.field(default=None, converter=name_list)
    options: Any = attrs.field(default="none", validator=_no_options)
    start: str | None = attrs.field(default=None, validator=check_start)
    draws_only: bool = False

    def __attrs_post_init__(self) -> None:
        if self.seconds is not None and self.draws is not None:
            raise InputError("seconds and draws are two budgets. Give one of them.")


SAMPLING_SETTINGS = tuple(attrs.fields_dict(SamplingPlan))

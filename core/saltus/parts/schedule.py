"""The temperature of a search, as it goes on."""

import math

import attrs


def _check_temperature(_: object, field: "attrs.Attribute[float]", value: float) -> None:
    if not 0 <= value < math.inf:
        raise ValueError(f"a schedule's {field.name} must be a number from 0 up, not {value}")


@attrs.frozen
class Schedule:
    """The temperature halves from `start` every `half_life` samples a variable, down to `end`."""

    start: float = attrs.field(default=0.1, converter=float, validator=_check_temperature)
    end: float = attrs.field(default=0.01, converter=float, validator=_check_temperature)
    half_life: float = attrs.field(default=50.0, converter=float, validator=attrs.validators.gt(0))

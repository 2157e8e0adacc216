"""Which weights and directions are wanted, and which weights are allowed."""

from collections.abc import Callable, Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from saltus import InputError

Floats = NDArray[np.float64]
Place = Callable[[int], str]  # says where an edge is, for a message


@attrs.frozen
class Weighting:
    signed: bool
    name: str | None  # of a column or an attribute
    directed: bool | None = None  # or None, for what the input says

    def directs(self, declared: bool) -> bool:
        return declared if self.directed is None else self.directed

    @property
    def ignored(self) -> bool:
        return self.name == "none"

    def check_unnamed(self, source: str) -> None:
        """Refuse a name, for an input that has no named weights to choose from."""
        if self.name is not None and not self.ignored:
            raise InputError(
                f"{source}: it has no columns or attributes, so --weight cannot choose "
                f"'{self.name}'. Leave --weight out."
            )

    def among(self, names: Sequence[Any], source: str) -> Any:
        """Return the column or attribute that is asked for, or else `weight`, or else None."""
        wanted = "weight" if self.name is None else self.name
        if self.ignored or wanted in names:
            return None if self.ignored else wanted
        alike = [each for each in names if str(each).strip().lower() == wanted.lower()]
        if not alike and self.name is not None:
            known = ", ".join(str(each)[:40] for each in names[:20])
            raise InputError(
                f"{source}: the edges have no '{wanted}', which --weight names. "
                + (f"Choose from: {known}." if known else "Leave --weight out.")
            )
        return alike[0] if alike else None

    def checked(self, values: Floats, place: Place) -> Floats:
        """Return the weights to use. If they are ignored, that is 1 for all but zeros."""
        if self.ignored:
            return np.asarray(values != 0, np.float64)
        if not (finite := np.isfinite(values)).all():
            at = int(finite.argmin())
            raise bad_weight(place(at), values[at])
        if not self.signed and (negative := values < 0).any():
            at = int(negative.argmax())
            raise InputError(
                f"{place(at)}: the weight {values[at]:g} is negative, which modularity does not "
                "allow. Use --objective signed."
            )
        return values

    def of_objects(self, values: Sequence[Any], place: Place) -> Floats:
        numbers = np.empty(len(values))
        for at, value in enumerate(values):
            try:
                numbers[at] = float(value)
            except (TypeError, ValueError, OverflowError):
                raise bad_weight(place(at), value) from None
        return self.checked(numbers, place)


def bad_weight(place: str, value: Any) -> InputError:
    shown = "" if value is None else str(value)[:40]
    cause = f"'{shown}' is not a finite number" if shown else "is blank"
    return InputError(
        f"{place}: the weight {cause}. Correct it, or ignore the weights with --weight none."
    )

"""The sites at which depots may be opened, alone or with the stops that they would serve."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike

from saltus import InputError
from saltus_formats.routes.stops import Floats, Stops, check_names, floats, refuse


def _amounts(values: ArrayLike) -> Floats:
    found = floats(values)
    return np.full(1, np.inf) if found is None else found


@attrs.frozen(eq=False, kw_only=True, repr=False)
class Sites:
    """What it costs to open each of m sites, and the most demand that it can then serve.

    `capacity` is one number for all or one for each, and is infinite where there is no limit.
    """

    names: Sequence[Any] = ()  # "1" to "m" by default
    opening_cost: Floats = attrs.field(converter=_amounts)  # [m]
    capacity: Floats = attrs.field(default=np.inf, converter=_amounts)  # [m]

    def __attrs_post_init__(self) -> None:
        cost = self.opening_cost
        if not cost.size:
            raise InputError("There are no sites. Give the opening cost of each.")
        names = tuple(self.names if len(self.names) else map(str, range(1, len(cost) + 1)))
        if cost.shape != (len(names),) or self.capacity.shape not in ((1,), cost.shape):
            raise InputError(f"Give each of the {len(names)} sites one cost and one capacity.")
        object.__setattr__(self, "names", names)
        object.__setattr__(self, "capacity", np.full(len(names), self.capacity))
        check_names(names, "sites")
        cause = "has the opening cost {}. Give a number of 0 or more."
        refuse(names, "opening_cost", ~(np.isfinite(cost) & (cost >= 0)), cause, cost)
        cause = "has the capacity {}. Give a number above 0, or leave it blank for no limit."
        refuse(names, "capacity", ~(self.capacity > 0), cause, self.capacity)

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"Sites({len(self)} sites)"

    def check_demand(self, total: float) -> None:
        """Refuse a total demand that all the sites together cannot serve."""
        # The margin is for the float error of sums.
        if total > self.capacity.sum() * (1 + 1e-9):
            raise InputError(
                f"The total demand is {total:.10g}, but all the sites together have a capacity of "
                f"{self.capacity.sum():.10g}. Raise their capacities, or add a site."
            )


@attrs.frozen(eq=False)
class Locations:
    """The `sites` of a location-routing problem are the depots of its `stops`, and so named."""

    sites: Sites
    stops: Stops

    def __attrs_post_init__(self) -> None:
        count = len(self.sites)
        if count != self.stops.depots:
            raise InputError(
                f"There are {count} sites, but the stops have depots={self.stops.depots}. Make "
                "the sites their first places."
            )
        if count == len(self.stops):
            raise InputError("There are sites, but no stops. Add the stops that they would serve.")
        names = self.stops.names[:count]
        if self.sites.names not in (names, tuple(map(str, range(1, count + 1)))):
            raise InputError("The sites have other names than the stops' depots. Name them alike.")
        object.__setattr__(self, "sites", attrs.evolve(self.sites, names=names))

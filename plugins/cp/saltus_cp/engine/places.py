"""Variables that say where each item of some Lists is, so that expressions can read that."""

import numpy as np

from saltus import Lists, Struct, Variables, World, python_only, struct
from saltus_cp.engine.fields import Bytes


@struct
class Places(Struct):
    """An item that is left out has the `number` and the `position` that come after the last."""

    lists: Lists
    number: Variables
    position: Variables
    is_stale: Bytes  # by list

    def __init__(self, world: World, lists: Lists, kind: str) -> None:
        self.lists, self.is_stale = lists, np.zeros(lists.lists)
        self.number = Variables(world, f"{kind}-list", lists.count, values=lists.lists + 1)
        self.position = Variables(world, f"{kind}-position", lists.count, values=lists.count + 1)

    def follow(self) -> None:
        """Walk along the lists that have changed."""
        lists = self.lists
        for place in lists.items.changed():
            if lists.list_of(place) >= 0:
                self.is_stale[lists.list_of(place)] = 1
            else:
                self.number[place], self.position[place] = lists.lists, lists.count
        for number in range(lists.lists):
            item = lists.count + number
            for position in range(lists.length(number) if self.is_stale[number] else 0):
                item = lists.following(item)
                self.number[item], self.position[item] = number, position
            self.is_stale[number] = 0

    @python_only
    def renumber(self) -> None:
        number, position = np.full((2, self.lists.count), [[self.lists.lists], [self.lists.count]])
        for at, items in enumerate(self.lists.members()):
            number[items], position[items] = at, np.arange(len(items))
        self.number.assign(number)
        self.position.assign(position)

"""Registers the structures."""

import saltus
from saltus import Structure
from saltus_structures import lists, open_end, partitions, places, variables


@saltus.hookimpl
def saltus_structures() -> list[Structure]:
    return [
        Structure("variables", saltus.Variables, variables.PARTS),
        Structure("partition", saltus.Partition, partitions.PARTS),
        Structure("lists", saltus.Lists, [*lists.PARTS, *places.PARTS, *open_end.PARTS]),
    ]

"""How large a graph may say that it is."""

from saltus import InputError

MAX_NODES = 50_000_000
MAX_EDGES = 1_000_000_000  # both directions of each can be counted in 32 bits
MAX_ISOLATED = 1_000_000  # nodes that cost memory, though the file holds nothing about them


def check_size(place: str, nodes: int, edges: int | None = None) -> None:
    for count, limit, what in (
        (nodes, MAX_NODES, "nodes"),
        (edges or 0, MAX_EDGES, "edges"),
        (0 if edges is None else nodes - 2 * edges, MAX_ISOLATED, "nodes that are in no edge"),
    ):
        if count > limit:
            raise InputError(
                f"{place}: it declares {count:,} {what}, and the limit is {limit:,}. "
                "Correct the size, or split the graph."
            )

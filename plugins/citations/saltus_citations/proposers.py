"""A move that takes a citation from coref, and changes its labels."""

from typing import Any

from saltus import Move, World, kernel
from saltus_citations.alignment import NONE
from saltus_citations.links import Links


def links_of(world: World, joint: Any) -> Any:
    return joint.bridge


@kernel
def _draw_mate(world: World, links: Links, citation: int) -> int:
    """Return the edge to a candidate in the citation's cluster, or -1."""
    cluster, chosen, seen = links.clusters.items, -1, 0
    for edge in range(links.start[citation], links.start[citation + 1]):
        if cluster[links.other[edge]] == cluster[citation]:
            seen += 1
            chosen = edge if world.randint(seen) == 0 else chosen
    return chosen


@kernel
def copy_labels(world: World, links: Links, move: Move) -> None:
    """Give a citation's tokens the labels of those aligned with them in another of its cluster.

    A token with no partner follows the one before, if they were in one segment.
    """
    citation, alignment, label = move.arguments[0], links.alignment, links.label
    edge = _draw_mate(world, links, citation)
    if edge < 0:
        return
    pair, mate = links.pair[edge], links.other[edge]
    entry = alignment.entry[pair, int(alignment.pairs[pair, 1] == citation)]
    old = new = -1
    for position in range(alignment.length[citation]):
        token, partner = alignment.first[citation] + position, alignment.partner[entry + position]
        if partner != NONE:
            new = label[alignment.first[mate] + partner]
        elif label[token] != old:
            new = label[token]
        old = label[token]
        if new != old:
            label[token] = new
            move.report(label, token)

"""Naive moves on labels. A segment is a run of tokens that have one label."""

from saltus import Move, World, kernel
from saltus_segmentation.instance import Instance


@kernel
def _paint(chain: Instance, first: int, end: int, label: int, move: Move) -> None:
    for token in range(first, end):
        chain.segments.items[token] = label
        move.report(chain.segments.items, token)


@kernel
def _other_label(world: World, chain: Instance, token: int) -> int:
    step = 1 + world.randint(max(chain.label_count - 1, 1))
    return (chain.segments.items[token] + step) % chain.label_count


@kernel
def relabel_token(world: World, chain: Instance, move: Move) -> None:
    """Give a token any other label."""
    token = move.arguments[0]
    _paint(chain, token, token + 1, _other_label(world, chain, token), move)


@kernel
def relabel_segment(world: World, chain: Instance, move: Move) -> None:
    """Give a whole segment any other label."""
    first = chain.segments.group_of(move.arguments[0])
    _paint(chain, first, chain.segments.end_of(first), _other_label(world, chain, first), move)


@kernel
def draw_boundary(world: World, chain: Instance, move: Move) -> bool:
    """Draw a token, and the segment on one side of its own."""
    segments, token = chain.segments, chain.segments.items.draw()
    leftwards = world.random() < 0.5
    edge = segments.group_of(token) if leftwards else segments.end_of(token)
    if segments.opens_row(edge):
        return False
    move.arguments[0], move.arguments[1] = token, segments.group_of(edge - leftwards)
    return True


@kernel
def draw_adjacent_segments(world: World, chain: Instance, move: Move) -> bool:
    found = draw_boundary(world, chain, move)
    move.arguments[0] = chain.segments.group_of(move.arguments[0])
    return found


@kernel
def _facing(chain: Instance, token: int, segment: int) -> int:
    """Return the token of a segment that touches another token's segment, or -1."""
    first, end = chain.segments.group_of(token), chain.segments.end_of(token)
    near = first - 1 if segment < first else end
    if chain.string[token] != chain.string[segment] or first <= segment < end:
        return -1
    return near if chain.segments.group_of(near) == chain.segments.group_of(segment) else -1


@kernel
def shift_boundary(world: World, chain: Instance, move: Move) -> None:
    """Grow a token's segment by one token of the given segment. Declines unless they touch."""
    near = _facing(chain, move.arguments[0], move.arguments[1])
    if near >= 0:
        _paint(chain, near, near + 1, chain.segments.items[move.arguments[0]], move)


@kernel
def merge_segments(world: World, chain: Instance, move: Move) -> None:
    """Give two segments the label of either one. Declines unless they touch."""
    segments, side = chain.segments, world.randint(2)
    kept, lost = move.arguments[side], move.arguments[1 - side]
    if _facing(chain, kept, lost) >= 0:
        _paint(chain, segments.group_of(lost), segments.end_of(lost), segments.items[kept], move)


@kernel
def split_segment(world: World, chain: Instance, move: Move) -> None:
    """Cut a segment anywhere, and give one side any other label."""
    first, end = (
        chain.segments.group_of(move.arguments[0]),
        chain.segments.end_of(move.arguments[0]),
    )
    if end - first > 1:
        cut = first + 1 + world.randint(end - first - 1)
        low, high = (first, cut) if world.random() < 0.5 else (cut, end)
        _paint(chain, low, high, _other_label(world, chain, first), move)


@kernel
def isolate_token(world: World, chain: Instance, move: Move) -> None:
    """Make a token a segment of its own, under any other label. Declines if it is one."""
    token = move.arguments[0]
    if chain.segments.end_of(token) - chain.segments.group_of(token) > 1:
        relabel_token(world, chain, move)

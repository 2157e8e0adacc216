"""Three naive proposers for Lists."""

from saltus import Lists, Move, Proposer, World, kernel


@kernel
def remove(world: World, lists: Lists, move: Move) -> None:
    if lists.remove(move.arguments[0]):
        move.report(lists.items, move.arguments[0])


@kernel
def insert(world: World, lists: Lists, move: Move) -> None:
    if lists.insert(move.arguments[0], move.arguments[1]):
        move.report(lists.items, move.arguments[0])


@kernel
def reverse(world: World, lists: Lists, move: Move) -> None:
    a, b = move.arguments[0], move.arguments[1]
    ends = a, b, lists.following(a), lists.following(b)
    if lists.reverse(a, b):
        for place in ends:
            move.report(lists.items, place)


PARTS = [
    Proposer("remove", ["item"], remove, role="remove"),
    Proposer("insert", ["item", "item"], insert, role="insert"),
    Proposer("reverse", ["item", "item"], reverse, role="reverse"),
]

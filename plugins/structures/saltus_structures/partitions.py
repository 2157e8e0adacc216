"""Four naive proposers for a Partition."""

from saltus import Move, Partition, Proposer, World, kernel


@kernel
def move_item(world: World, partition: Partition, move: Move) -> None:
    item, group = move.arguments[0], move.arguments[1]
    move.report(partition.groups, partition.move(item, group))
    move.report(partition.items, item)


@kernel
def detach(world: World, partition: Partition, move: Move) -> None:
    move.report(partition.groups, partition.group_of(move.arguments[0]))
    partition.detach(move.arguments[0])
    move.report(partition.items, move.arguments[0])


@kernel
def merge(world: World, partition: Partition, move: Move) -> None:
    move.report(partition.groups, partition.merge(move.arguments[0], move.arguments[1]))


@kernel
def shatter(world: World, partition: Partition, move: Move) -> None:
    for item in partition.members(move.arguments[0]):
        partition.detach(item)
        move.report(partition.items, item)


PARTS = [
    Proposer("move", ["item", "group"], move_item, role="move"),
    Proposer("detach", ["item"], detach, role="detach"),
    Proposer("merge", ["group", "group"], merge, role="merge"),
    Proposer("shatter", ["group"], shatter, role="split"),
]

"""Two naive proposers for Variables."""

from saltus import Move, Proposer, Variables, World, kernel


@kernel
def set_value(world: World, variables: Variables, move: Move) -> None:
    variables[move.arguments[0]] = move.other_value(variables, move.arguments[0])
    move.report(variables, move.arguments[0])


@kernel
def swap(world: World, variables: Variables, move: Move) -> None:
    first, second = move.arguments[0], move.arguments[1]
    if variables.can_take(first, variables[second]) and variables.can_take(
        second, variables[first]
    ):
        variables[first], variables[second] = variables[second], variables[first]
        move.report(variables, first)
        move.report(variables, second)


PARTS = [
    Proposer("set", ["item"], set_value, role="relabel", exact=True),
    Proposer("swap", ["item", "item"], swap, role="swap"),
]

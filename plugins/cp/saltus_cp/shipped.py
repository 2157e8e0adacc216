"""The options that come with the domain, written by hand."""

from saltus import Agenda, Option

OPTIONS = [
    # Set a variable, then set another in the constraint that this broke, and so on. A long chain
    # can mend all that one step breaks, as when a site closes and its customers must move.
    Option("set", Agenda("follow", 3, over="relief"), "set"),
    Option("set", Agenda("follow", 24, over="relief"), "set"),
    # In a circuit, take a run of stops out, and put each back where it fits best.
    Option(
        "remove",
        Agenda("spread", 18, over="runs"),
        "remove",
        Agenda("settle", 1, over="beside"),
        "insert",
        pass_on=True,
    ),
    # Or make a few reversals at random, and mend them by chains of reversals.
    Option(
        "reverse",
        Agenda("spread", 3, over="wander"),
        "reverse",
        Agenda("settle", 200, over=Agenda("follow", 10, over="open-end", breadth=(5, 3))),
        "reverse",
    ),
]

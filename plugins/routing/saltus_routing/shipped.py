"""The options that come with the domain, written by hand."""

from saltus import Agenda, Option

# Take runs of stops out of the routes that pass near one, and put each back where it fits best.
RUIN_AND_RECREATE = Option(
    "remove",
    Agenda("spread", 18, over="runs"),
    "remove",
    Agenda("settle", 1, over="beside"),
    "insert",
    pass_on=True,
)
# Make a few reversals at random, and mend them by chains of reversals.
KICK_AND_MEND = Option(
    "reverse",
    Agenda("spread", 3, over="wander"),
    "reverse",
    Agenda("settle", 200, over=Agenda("follow", 10, over="open-end", breadth=(5, 3))),
    "reverse",
)
OPTIONS = [RUIN_AND_RECREATE, KICK_AND_MEND]

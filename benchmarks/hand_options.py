"""The options that a specialist would write by hand, which discovery is measured against."""

from saltus import Agenda, Option

_PLACE = Agenda("settle", 1, over="beside"), "insert"
# Christiaens and Vanden Berghe (2020).
RUIN = Option("remove", Agenda("spread", 18, over="runs"), "remove", *_PLACE, pass_on=True)
# Lin and Kernighan (1973), behind a kick.
KICK = Option(
    "reverse",
    Agenda("spread", 3, over="wander"),
    "reverse",
    Agenda("settle", 200, over=Agenda("follow", 10, over="open-end", breadth=(5, 3))),
    "reverse",
)
# Ejection chains (Yagiura et al. 2004).
EJECT = [Option("set", Agenda("follow", reach, over="relief"), "set") for reach in (3, 24)]
# Open, close or exchange sites, and give their stops new places.
SPAN = [
    Option(first, Agenda("spread", 256, over="members"), "remove", *_PLACE, pass_on=True, weight=4)
    for first in ("set", "swap")
]
BY_HAND = {
    "tsp": [RUIN, KICK],
    "cvrp": [RUIN, KICK],
    "vrptw": [RUIN, KICK],
    "gap": EJECT,
    "lrp": [RUIN, *SPAN],
}

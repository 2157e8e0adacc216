"""The options that `discover` kept. benchmarks/find_options.py writes this file."""

from saltus import Agenda, Option

OPTIONS = [
    Option(
        "reverse",
        Agenda("spread", 40, over="wander"),
        "reverse",
        Agenda("settle", 256, over=Agenda("follow", 8, over="open-end", breadth=(4, 2))),
        "reverse",
        pass_on=True,
    ),
    Option(
        "remove",
        Agenda("spread", 16, over="runs"),
        "remove",
        Agenda("settle", 1, over="beside"),
        "insert",
        pass_on=True,
    ),
]

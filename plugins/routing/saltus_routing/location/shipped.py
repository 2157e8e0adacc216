"""The options that `discover` kept. benchmarks/find_options.py writes this file."""

from saltus import Agenda, Option

OPTIONS = [
    Option(
        "set",
        Agenda("spread", 256, over="members"),
        "remove",
        Agenda("settle", 1, over="beside"),
        "insert",
        pass_on=True,
        weight=4.0,
    ),
    Option(
        "swap",
        Agenda("spread", 256, over="members"),
        "remove",
        Agenda("settle", 1, over="beside"),
        "insert",
        pass_on=True,
        weight=4.0,
    ),
]

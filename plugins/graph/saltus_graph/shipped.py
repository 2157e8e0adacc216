"""The options that `discover` kept. plugins/graph/find_options.py writes this file."""

from saltus import Agenda, Option

OPTIONS = [
    Option("move", Agenda("follow", 48), "move"),
    Option(
        Option("move", Agenda("follow", 48), "move"),
        "any-one",
        "detach",
        pass_on=True,
        best_prefix=True,
    ),
    Option("merge", Agenda("settle", 300), "move", Agenda("settle", 300), "merge", pass_on=True),
]

"""The options that `discover` kept. benchmarks/find_options.py writes this file."""

from saltus import Agenda, Option

OPTIONS = [Option("move", Agenda("follow", 48), "move", pass_on=True)]

"""The options that `discover` kept. benchmarks/find_options.py writes this file."""

from saltus import Agenda, Option

OPTIONS = [Option("set", Agenda("follow", 19), "set", pass_on=True)]

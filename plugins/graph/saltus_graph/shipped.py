"""The options that `discover` kept, in plugins/graph/find_options.py."""

from saltus import Agenda, Option

OPTIONS = [Option("move", Agenda("follow", 48), "move")]

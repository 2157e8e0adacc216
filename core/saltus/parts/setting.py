"""A domain's own settings."""

from collections.abc import Callable, Sequence
from typing import Any

import attrs

from saltus.parts.part import check_name

VERBS = ("train", "run", "evaluate", "discover")
# The verbs' own keywords and flags. A later release must not add to these, or it would refuse a
# plugin that works today: a new flag has to give way to a domain's setting of its name.
RESERVED = frozenset(
    "all as_json data discover domain everything help json keep_best learner mappings max_length "
    "max_samples method metric mix model options output proposers record rounds runs samples "
    "save_trajectories scheduler search seed start stats tail target temperature templates "
    "threshold time_limit trace trajectories until workers".split()
)


def _check_free(_: Any, __: Any, name: str) -> None:
    if not name.isidentifier():
        raise ValueError(f"the setting '{name}' is a keyword too: write '_', and its flag gets '-'")
    if name.rstrip("_") in RESERVED:
        raise ValueError(f"saltus has its own setting '{name}': give yours another name")


def _check_verbs(_: Any, __: Any, verbs: Sequence[str]) -> None:
    if not set(verbs) <= {*VERBS, "sample"}:
        raise ValueError(f"`verbs` must list some of {', '.join(VERBS)} and sample, not {verbs!r}")


def _like_default(setting: "Setting") -> Callable[[str], Any]:
    return type(setting.default) if type(setting.default) in (bool, int, float) else str


@attrs.frozen
class Setting:
    """A keyword of the Python verbs and a flag of the command line."""

    name: str = attrs.field(validator=[check_name, _check_free])
    help: str
    default: Any = None
    # `bool` makes it a flag with no value.
    convert: Callable[[str], Any] = attrs.field(
        default=attrs.Factory(_like_default, takes_self=True), kw_only=True
    )
    saved: bool = attrs.field(default=False, kw_only=True)  # the model remembers its value
    writes: bool = attrs.field(default=False, kw_only=True)  # it names a file that `write` makes
    # The verbs that take it.
    verbs: Sequence[str] = attrs.field(default=VERBS, kw_only=True, validator=_check_verbs)

    def _serves(self, verb: str) -> bool:
        """`sample` reads and builds as `run` does, so it takes the same settings."""
        return verb in self.verbs or (verb == "sample" and "run" in self.verbs)

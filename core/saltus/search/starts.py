"""Puts a world in the state that a search starts from: one of the domain's, or an earlier one."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from saltus.compiler.routine import call_plugin
from saltus.errors import InputError, PluginError, unknown
from saltus.files.reading import note_read, noting_reads
from saltus.parts.domain import Domain
from saltus.state.world import World


def start_from(start: Any, domain: Domain, instance: Any, world: World, seed: int | None) -> Any:
    """`start` is a start's name, "current", a Result, values by kind, or a file of the domain's.

    Return the files that were read.
    """
    start = next(iter(domain.starts)) if start is None else start
    with noting_reads() as reads:
        if not isinstance(start, str | os.PathLike):
            _adopt(start if isinstance(start, Mapping) else start.values, world)
        elif isinstance(start, str) and start in domain.starts:
            _run_start(start, domain, instance, world, seed)
        elif start != "current" and domain.read_state and os.path.exists(start):  # noqa: PTH110, as it never raises
            note_read(start)
            call_plugin(str(domain), domain.read_state, instance, Path(start))
        elif start != "current":
            files = ", or give a file that `run` has written" * bool(domain.read_state)
            advice = f"Choose from: {', '.join(domain.starts)}{files}."
            raise unknown("start", str(start), domain.starts, advice)
    return reads


def _run_start(name: str, domain: Domain, instance: Any, world: World, seed: int | None) -> None:
    blame, jumps = f"the start '{name}' of {domain}", world.jumps()
    returned = call_plugin(blame, domain.starts[name], instance, np.random.default_rng(seed))
    if isinstance(returned, np.ndarray) and jumps == world.jumps() and not world._journal.length:
        raise PluginError(f"{blame} returns its values and sets none. Give them to `assign`.")


def _adopt(values: Mapping[str, Any], world: World) -> None:
    for name, variables in world._kinds.items():
        if variables._members >= 0:  # groups follow from their items
            continue
        given = np.asarray(values.get(name, ()))
        sizes = np.asarray(variables._sizes) if variables._declared else None
        fits = given.shape == (len(variables),) and (given.dtype.kind in "biu" or not given.size)
        if not fits or (sizes is not None and ((given < 0) | (given >= sizes)).any()):
            raise InputError(
                f"The start must have a possible value for each of the {len(variables):,} "
                f"variables of the kind '{name}'. Give a result of the same problem."
            )
        try:
            variables._adopt(given)
        except ValueError as error:
            raise InputError(f"The start's values of '{name}' do not fit: {error}.") from None

"""Trajectories as JSON lines, one move a line, which any system can write."""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np

from saltus.arguments import list_of
from saltus.errors import InputError
from saltus.files import documents
from saltus.files.documents import field
from saltus.files.drafts import replacing
from saltus.files.option_trees import migrated, step_from_json, step_to_json
from saltus.files.reading import FilePath
from saltus.moves.option import Step
from saltus.search.trajectory import Ragged, Trajectory, Variable

_FIX = "Each line is one move, as the manual's page on formats shows."


def save_trajectories(path: FilePath, trajectories: Iterable[Trajectory]) -> None:
    """Write the moves of trajectories. The states that they passed through are not saved."""
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
        for number, trajectory in enumerate(list_of("trajectories", trajectories, Trajectory)):
            for step, arguments, changed in trajectory:
                line = {"trajectory": number} | step_to_json(step)
                file.write(json.dumps(line | {"arguments": arguments, "changed": changed}) + "\n")


class _Reader:
    """Numbers the steps, and each kind's variables, in the order that they appear."""

    def __init__(self) -> None:
        self.signatures: dict[Step, tuple[str, ...]] = {}
        self.indices: dict[str, dict[Any, int]] = {}
        self.moves: dict[str, list[tuple[Step, list[Variable], list[Variable]]]] = {}

    def add(self, line: Any) -> None:
        earlier = field(line, "option", dict, None)  # as the options of formats 1 and 2 were
        step = step_from_json(line if earlier is None else migrated(earlier))
        arguments, changed = self._variables(line, "arguments"), self._variables(line, "changed")
        kinds = tuple(kind for kind, _ in arguments)
        if self.signatures.setdefault(step, kinds) != kinds:
            raise InputError(f"'{step}' took ({', '.join(self.signatures[step])}) on earlier lines")
        move = step, arguments, list(dict.fromkeys(changed))
        self.moves.setdefault(str(line.get("trajectory", 0)), []).append(move)

    def _variables(self, line: Any, key: str) -> list[Variable]:
        variables = []
        for entry in field(line, key, list):
            match entry:
                case [str(kind), int(name) | str(name)]:
                    known = self.indices.setdefault(kind, {})
                    variables.append((kind, known.setdefault(name, len(known))))
                case _:
                    raise InputError(f"each of '{key}' must be [kind, index or name]")
        return variables

    def trajectories(self) -> list[Trajectory]:
        kinds, first = {}, 0
        for kind, known in self.indices.items():
            kinds[kind] = range(first, first + len(known))
            first += len(known) + len(known) % 2  # as a world lays them out

        def ragged(lists: Iterable[list[Variable]]) -> Ragged:
            cells = [[kinds[kind][index] for kind, index in each] for each in lists]
            values = np.array([cell for each in cells for cell in each], np.int64)
            return Ragged(np.cumsum([0, *map(len, cells)]), values)

        codes = {step: code for code, step in enumerate(self.signatures)}
        return [
            Trajectory(
                tuple(codes),
                tuple(self.signatures.values()),
                kinds,
                np.array([codes[step] for step, _, _ in moves]),
                ragged(arguments for _, arguments, _ in moves),
                ragged(changed for _, _, changed in moves),
            )
            for moves in self.moves.values()
        ]


def load_trajectories(path: FilePath) -> list[Trajectory]:
    """Read trajectories. Having no states, they are explained by stateless mappings only."""
    reader = _Reader()
    for number, text in enumerate(documents.read_text(path).split("\n"), 1):
        if text.strip():
            line = documents.parse(text, str(path), _FIX, number)
            with documents.located(f"{path}, line {number}", _FIX):
                reader.add(line)
    if not reader.indices:
        raise InputError(f"{path}: it holds no move with a variable. {_FIX}")
    return reader.trajectories()

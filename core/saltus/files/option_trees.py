"""Options as trees of JSON, in options files, models and trajectories.

A node is `{"proposer": name}` or `{"then": [nodes]}`. Each later node of a `then` also has the
`mapping` that feeds it, or is an agenda around a node: `{"settle": node, "over": mapping}`.
"""

from typing import Any

from saltus.errors import InputError
from saltus.files.documents import field
from saltus.moves.agenda import FEATURES, KINDS, REACH, Agenda
from saltus.moves.option import MANNER, Option, Step, interleave, manner_of

MAX_DEPTH = 16


def step_to_json(step: Step) -> dict[str, Any]:
    if isinstance(step, str):
        return {"proposer": step}
    first, *later = map(step_to_json, step.steps)
    linked = [_linked(link, node) for link, node in zip(step.mappings, later, strict=True)]
    return {"then": [first, *linked]} | manner_of(step)


def _linked(link: str | Agenda, node: dict[str, Any]) -> dict[str, Any]:
    if isinstance(link, str):
        return {"mapping": link} | node
    policy = link.policy and dict(zip(FEATURES, link.policy, strict=True))
    more = {"over": link.over, "breadth": list(link.breadth), "policy": policy}
    if isinstance(link.over, Agenda):
        node, more["over"] = _linked(link.over, node), None
    return {link.kind: node, "reach": link.reach} | {k: v for k, v in more.items() if v}


def option_from_json(node: Any, depth: int = 0) -> Option:
    if depth > MAX_DEPTH:
        raise InputError(f"options nest at most {MAX_DEPTH} deep")
    if not (entries := field(node, "then", list)):
        raise InputError("'then' is empty")
    first = step_from_json(entries[0], depth)
    later = [_linked_from_json(entry, depth) for entry in entries[1:]]
    switches = {name: field(node, name, type(usual), usual) for name, usual in MANNER.items()}
    steps = [first, *(step for _, step in later)]
    return Option(*interleave(steps, [link for link, _ in later]), **switches)


def step_from_json(node: Any, depth: int = 0) -> Step:
    if field(node, "then", list, None) is None:
        return str(field(node, "proposer", str))
    return option_from_json(node, depth + 1)


def _kind(node: Any) -> str | None:
    return next((each for each in KINDS if field(node, each, dict, None) is not None), None)


def _linked_from_json(node: Any, depth: int) -> tuple[str | Agenda, Step]:
    if (kind := _kind(node)) is None:
        return field(node, "mapping", str), step_from_json(node, depth)
    over: str | Agenda | None = field(node, "over", str, None)
    if _kind(node[kind]) and depth < MAX_DEPTH:
        over, step = _linked_from_json(node[kind], depth + 1)
    else:
        step = step_from_json(node[kind], depth)
    policy, breadth = field(node, "policy", dict, None), field(node, "breadth", list, [])
    weights = None if policy is None else [field(policy, name, float) for name in FEATURES]
    return Agenda(kind, node.get("reach", REACH), policy=weights, over=over, breadth=breadth), step


def migrated(option: Any, depth: int = 0) -> dict[str, Any]:
    """Return the tree of an option of format 1 or 2, which was a list of `steps`.

    Its "follow" could have a policy, which made no search better. It becomes the plain one.
    """
    if depth > MAX_DEPTH:
        raise InputError(f"options nest at most {MAX_DEPTH} deep")
    nodes = []
    for entry in field(option, "steps", list):
        inner = field(entry, "option", dict, None)
        node = (
            {"proposer": field(entry, "proposer", str)}
            if inner is None
            else migrated(inner, depth + 1)
        )
        if (kind := field(entry, "agenda", str, None)) is not None:
            node = {Agenda(kind).kind: node}
        nodes.append(node | {k: entry[k] for k in ("mapping", "reach") if k in entry})
    return {"then": nodes} | {name: option[name] for name in MANNER if name in option}


def saved_option(option: Any, version: int) -> Option:
    """Read an option from a model or an options file of this version."""
    return option_from_json(option if version >= 3 else migrated(option))

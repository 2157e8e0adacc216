"""Finds duplicate accounts and circles of friends together: coref and communities, composed."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import saltus
from saltus_formats import Table, read_table, write_table


def split(table: Table, settings: Any) -> dict[str, tuple[Any, dict[str, Any]]]:
    ids, names, friends = (table.column(each, "accounts") for each in ("id", "name", "friends"))
    # An edge from each account to itself numbers the nodes in the order of the rows.
    edges = [(each, each) for each in ids]
    edges += [
        (a, b) for a, cell in zip(ids, friends, strict=True) for b in cell.split() if b in ids
    ]
    if "person" not in table.columns:
        return {"coref": ([{"name": n} for n in names], {}), "communities": ((edges, None), {})}
    people, circles = (table.column(each, "training") for each in ("person", "circle"))
    records = [{"name": n, "person": p} for n, p in zip(names, people, strict=True)]
    graph = edges, dict(zip(ids, circles, strict=True))
    return {"coref": (records, {"truth": "person"}), "communities": (graph, {})}


class Bridge(NamedTuple):
    table: Table


def bridge(world: saltus.World, joint: Any, table: Table, settings: Any) -> Bridge:
    nodes, mentions = joint.communities.communities.items, joint.coref.clusters.items
    saltus.Relation(nodes, mentions, np.arange(len(nodes)))
    return Bridge(table)


def write(joint: Any, path: Path) -> None:
    people, circles = joint.coref.clusters.items, joint.communities.communities.items
    rows = zip(
        joint.bridge.table.column("id", "accounts"), people.values(), circles.values(), strict=True
    )
    write_table(path, Table(["id", "person", "circle"], [list(map(str, row)) for row in rows]))


@saltus.kernel
def one_circle(joint: Any, pair: int, values: NDArray[np.int64], out: saltus.Features) -> None:
    """Two accounts of one person are in different circles."""
    out.add(0, values[0] == values[1] and values[2] != values[3])


def places(joint: Any) -> list[tuple[saltus.Variables, Any]]:
    people, circles = joint.coref.clusters.items, joint.communities.communities.items
    return [(kind, side) for kind in (people, circles) for side in joint.coref.pairs.T]


@saltus.hookimpl
def saltus_factor_templates() -> list[saltus.FactorTemplate]:
    return [saltus.joint_factors("one-circle", 1, one_circle, joins=places, domain="accounts")]


@saltus.hookimpl
def saltus_domains() -> list[saltus.Domain]:
    domain = saltus.compose(
        "accounts",
        "Find duplicate accounts and circles of friends.",
        ["coref", "communities"],
        split=split,
        bridge=bridge,
        templates=["one-circle"],
        weights={"coref": 2, "communities": 1},
        settings=[],
        read=lambda path, settings: read_table(path),
        write=write,
        example=namesakes,
    )
    return [domain]


def namesakes(size: int, rng: np.random.Generator) -> tuple[Table, dict[str, Any]]:
    """Give each person two accounts. Names recur, but never within a circle of 20 accounts."""
    names = ("Ada Fox", "Bo Chen", "Eva Lund", "Ian Roy", "Kim Sato", "Lea Marx", "Max Ortiz")
    names += ("Noor Ali", "Ola Berg", "Pia Kurz")
    index, rows = np.arange(size // 2), []
    for at in index:
        near = (index < at) & (
            rng.random(len(index)) < np.where(index // 20 == at // 20, 0.5, 0.01)
        )
        friends = " ".join(f"a{other}" for other in index[near])
        rows.append([f"a{at}", names[at // 2 % 10], friends, f"p{at // 2}", f"c{at // 20}"])
    return Table(["id", "name", "friends", "person", "circle"], rows), {}

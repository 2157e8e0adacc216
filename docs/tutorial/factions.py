"""Which side did each member of Zachary's karate club take? Joins the domains mrf and graph."""

import csv
import sys
from pathlib import Path

import numpy as np

import saltus
from saltus_mrf import FactorGraph

rows = list(csv.DictReader(Path(sys.argv[1]).read_text().splitlines()))
friends = [(row["member"], other) for row in rows for other in row["friends"].split()]
joined = {row["member"]: row["joined"] for row in rows}

sides = FactorGraph({member: ["teacher", "president"] for member in joined})
sides.add_factors(friends, np.eye(2), log=True)  # friends tend to agree


@saltus.kernel
def split_circle(joint, pair, values, out):
    """Two members of one community are on different sides."""
    out.add(0, values[0] == values[1] and values[2] != values[3])


def places(joint):
    pairs = np.column_stack(np.triu_indices(len(joined), 1))
    in_graph = np.array([list(joint.graph.names).index(member) for member in joined])
    communities, side = joint.graph.communities.items, joint.mrf.variables
    return [(communities, end) for end in in_graph[pairs].T] + [(side, end) for end in pairs.T]


club = saltus.compose(
    "club",
    "Find a club's circles of friends, and the side that each member takes.",
    ["mrf", "graph"],
    templates=["split-circle"],
    scales={"graph": 10 * len(friends)},
    bridge_weights={"split-circle": [-1.0]},
    answer=lambda joint: joint.mrf.variables.values(),
)
bridge = saltus.joint_factors("split-circle", 1, split_circle, joins=places, domain="club")

truth = [each == "president" for each in joined.values()]
with saltus.using(club, bridge):
    for known in (("1", "34"), ("8", "30"), ("18", "27")):
        evidence = {member: joined[member] for member in known}
        alone = saltus.run("mrf", sides, evidence=evidence).values["variable"]
        both = saltus.run("club", {"mrf": sides, "graph": friends}, evidence=evidence, work=1e7)
        print(*known, (alone == truth).sum(), (both.answer == truth).sum())

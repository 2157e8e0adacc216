"""An outside domain whose only move is `flip`, on spin glasses whose spins are bound in pairs.

It times `discover`, and sets what that keeps beside options written by hand, on other instances.
Usage: python benchmarks/bound_spins.py
"""

import time
from typing import NamedTuple

import numpy as np

import saltus
from common import print_header, print_row, raced
from saltus import Agenda, Option

SPINS, SECONDS = 2000, 1.0
BY_HAND = {
    "no option": [],
    "flip (neighbour) flip": [Option("flip", "neighbour", "flip")],
    "the same, best prefix": [Option("flip", "neighbour", "flip", best_prefix=True)],
    "flip (partner) flip, a mapping that knows the pairs": [Option("flip", "partner", "flip")],
    **{
        f"flip <follow {n}> flip": [Option("flip", Agenda("follow", n), "flip")] for n in (1, 8, 64)
    },
}


class Glass(NamedTuple):
    spin: saltus.Variables
    edges: np.ndarray
    coupling: np.ndarray


def glass(seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Spins 2i and 2i + 1 are bound by a coupling twenty times as strong as the random ones."""
    rng = np.random.default_rng(seed)
    edges = np.r_[np.arange(SPINS).reshape(-1, 2), rng.integers(SPINS, size=(2 * SPINS, 2))]
    return edges, np.r_[np.full(SPINS // 2, 20.0), rng.normal(size=2 * SPINS)]


@saltus.kernel
def flip(world, glass, move):
    glass.spin[move.arguments[0]] = 1 - glass.spin[move.arguments[0]]
    move.report(glass.spin, move.arguments[0])


@saltus.kernel
def agreement(glass, edge, left, right, out):
    out.add(0, glass.coupling[edge] if left == right else -glass.coupling[edge])


@saltus.kernel
def partner(world, glass, link):
    link.arguments[0] = link.changed(glass.spin)[0] ^ 1
    return True


PARTS = [
    saltus.Domain(
        "glass",
        "A spin glass.",
        build=lambda world, data, settings: Glass(saltus.Variables(world, "spin", SPINS), *data),
        starts={"random": lambda glass, rng: glass.spin.assign(rng.integers(2, size=SPINS))},
        proposers=["flip"],
        templates=["agreement"],
        weights={"agreement": [1.0]},
    ),
    saltus.Proposer("flip", ["spin"], flip, domain="glass"),
    saltus.pairwise_factors(
        "agreement",
        1,
        agreement,
        variables=lambda glass: glass.spin,
        edges=lambda glass: glass.edges,
        strength=lambda glass: abs(glass.coupling),
        domain="glass",
    ),
]


def main() -> None:
    began = time.process_time()
    found = saltus.discover("glass", glass(0))
    print(f"Discovery took {time.process_time() - began:.1f} CPU s.")
    print_header("Options", f"Mean score at {SECONDS:g} s, less the bonds", "Standard error")
    rows = {f"discovered: {'; '.join(map(str, found.options))}": found.options, **BY_HAND}
    entrants = {name: {"options": options} for name, options in rows.items()}
    with saltus.using(saltus.Mapping("partner", partner, partner, domain="glass")):
        races = raced("glass", map(glass, (1, 2, 3)), entrants, seconds=SECONDS)
    for name, scores in races.items():
        error = np.sqrt(scores.var(axis=1, ddof=1).mean() / scores.size)
        print_row(name, f"{scores.mean() - 10 * SPINS:,.1f}", f"{error:.1f}")


if __name__ == "__main__":
    with saltus.using(*PARTS):
        main()

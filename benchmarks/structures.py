"""One tour, stated twice: as a variable for each position, and as a list.

Usage: structures.py [WORK]
"""

import sys
import time

import numpy as np

import saltus
from common import SHARED, plugin_in, print_header, print_row, read_packed, sized

INSTANCE, OPTIMUM, SEEDS = SHARED / "data/search/tsp/pcb442.tsp.gz", 50_778, range(3)
AS_LIST = [
    saltus.Domain(
        "tour",
        "Visit every city, from the last one and back.",
        build=lambda world, d, _: saltus.Lists(world, "city", len(d) - 1, distances=d),
        starts={"random": lambda tour, rng: tour.assign([rng.permutation(tour.count)])},
        structure="lists",
        item="city",
        proposers=["insert", "reverse"],
        templates=["length"],
        weights={"length": [-1.0]},
    ),
    saltus.adjacent_factors("length", lists=lambda tour: tour, domain="tour"),
]


def measure(name: str, problem: saltus.Problem, work: float, **settings) -> None:
    problem.search(work=sized(1e5, 1), **settings)  # compiles
    began = time.process_time()
    lengths = [-problem.search(work=work, seed=seed, **settings).score for seed in SEEDS]
    seconds = (time.process_time() - began) / len(SEEDS)
    print_row(name, f"{np.median(lengths) / OPTIMUM - 1:.2%}", f"{seconds:.1f}")


def main(work: float) -> None:
    print_header("Stated as", "Gap", "CPU seconds")
    with plugin_in(SHARED / "cases/plugins", "or_tsp") as by_position, saltus.using(*AS_LIST):
        distances = read_packed(by_position, INSTANCE)
        positions, tour = (saltus.Problem(name, distances) for name in ("tsp", "tour"))
        measure("Positions, with swaps and reversals", positions, work)
        measure("Positions, with reversals alone", positions, work, proposers="reverse")
        measure("A list, with no option", tour, work, options="none")
        measure("A list, with the library's options", tour, work)


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 5e7)

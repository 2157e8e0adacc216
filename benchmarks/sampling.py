"""How right, how fast and how large `sample` is. Name any of: marginals, pgmpy, scale.

Usage: python benchmarks/sampling.py [PART...]
"""

import logging
import sys
import time
import tracemalloc
import warnings

import attrs
import numpy as np

import saltus
from common import print_header, print_row, sized
from saltus_mrf import examples
from saltus_mrf.tables import Block, Tables

SECONDS, SEEDS = sized(2, 0.01), range(sized(5, 1))
DRAWS = sized(4000, 25)  # for each of four chains
AGREE = np.array([[1.0, -1.0], [-1.0, 1.0]])


def tables(sizes, factors, evidence=()):
    """`factors` are pairs of a scope and a table of logs."""
    blocks = [Block(np.array([scope], np.int32), np.array([table])) for scope, table in factors]
    observed = np.array([dict(evidence).get(at, -1) for at in range(len(sizes))], np.int32)
    return Tables(range(len(sizes)), np.array(sizes, np.int32), blocks, observed)


def torus(side):
    cells = np.arange(side * side).reshape(side, side)
    ends = [np.roll(cells, 1, axis).ravel() for axis in (0, 1)]
    return [(at, own[at]) for own in ends for at in range(cells.size)]


def ising(couplings, fields):
    pairs = [(pair, each * AGREE) for pair, each in zip(torus(4), couplings, strict=True)]
    return tables([2] * 16, pairs + [([at], [-h, h]) for at, h in enumerate(fields) if h])


def potts(rng):
    sizes = rng.integers(2, 6, 9)
    pairs = [((a, b), 1.5 * np.eye(sizes[a], sizes[b])) for a, b in torus(3)]
    return tables(sizes, pairs + [([at], rng.normal(0, 0.5, n)) for at, n in enumerate(sizes)])


def asia():
    """Lauritzen and Spiegelhalter's network, given a visit to Asia and dyspnoea."""
    visit, tuberculosis, smoker, cancer, bronchitis, either, xray, dyspnoea = range(8)
    chances = {
        (visit,): 0.01,
        (visit, tuberculosis): [0.01, 0.05],
        (smoker,): 0.5,
        (smoker, cancer): [0.01, 0.1],
        (smoker, bronchitis): [0.3, 0.6],
        (tuberculosis, cancer, either): [[0, 1], [1, 1]],
        (either, xray): [0.05, 0.98],
        (bronchitis, either, dyspnoea): [[0.1, 0.7], [0.8, 0.9]],
    }
    with np.errstate(divide="ignore"):
        logs = [(k, np.log(np.stack([1 - np.array(p), p], -1))) for k, p in chances.items()]
    return tables([2] * 8, logs, {visit: 1, dyspnoea: 1})


def small_models():
    rng = np.random.default_rng(2026)
    return {
        "Cold ferromagnet, 4 by 4": ising([1.5] * 32, [0] * 16),
        "The same, in a weak field": ising([1.5] * 32, [0.03] * 16),
        "Frustrated grid, 4 by 4": ising(rng.choice([-2.0, 2.0], 32), rng.normal(0, 0.2, 16)),
        "Potts, 2 to 5 values": potts(rng),
        "Asia, with evidence": asia(),
    }


def enumerated(model):
    states = np.indices(model.sizes, np.int8).reshape(len(model.sizes), -1).T
    states = states[((model.evidence < 0) | (states == model.evidence)).all(axis=1)]
    factors = (each for block in model.blocks for each in zip(*block, strict=True))
    scores = sum(table[tuple(states[:, scope].T)] for scope, table in factors)
    weights = np.exp(scores - scores.max())
    return np.array([np.bincount(v, weights, model.sizes.max()) for v in states.T]) / weights.sum()


def marginals():
    print(f"\nThe largest error of any marginal after {SECONDS} s, over {len(SEEDS)} seeds.")
    columns = ("median", "worst", "warned")
    print_header("Model", "Rungs", *columns, *(f"Untempered: {each}" for each in columns))
    for name, model in small_models().items():
        truth, cells = enumerated(model), []
        for rungs in (None, 1):
            runs = [
                saltus.sample("mrf", model, seconds=SECONDS, rungs=rungs, seed=s) for s in SEEDS
            ]
            errors = [np.abs(each.probabilities["variable"] - truth).max() for each in runs]
            cells += [] if rungs else [runs[0].stats["rungs"][0]]
            cells += [f"{np.median(errors):.4f}", f"{max(errors):.4f}"]
            cells.append(sum(bool(each.warnings) for each in runs))
        print_row(name, *cells)


def lowest_ess(draws):
    import arviz

    return float(arviz.ess(arviz.from_dict({"x": draws}))["x"].min())


def pgmpy_draws(model, count):
    """Return four chains, and their seconds without the making of pgmpy's transition tables."""
    from pgmpy.factors.discrete import DiscreteFactor, State
    from pgmpy.models import DiscreteMarkovNetwork
    from pgmpy.sampling import GibbsSampling

    names, network = [f"x{at}" for at in model.names], DiscreteMarkovNetwork()
    for scope, table in (each for block in model.blocks for each in zip(*block, strict=True)):
        own = [names[at] for at in scope]
        network.add_edges_from([(a, b) for a in own for b in own if a < b])
        network.add_factors(DiscreteFactor(own, table.shape, np.exp(table)))
    sampler, rng = GibbsSampling(network), np.random.default_rng(0)
    sizes, began = sampler.cardinalities, time.perf_counter()
    chains = [
        sampler.sample([State(v, rng.integers(sizes[v])) for v in sampler.variables], count, seed)
        for seed in range(4)
    ]
    return np.array([each[names] for each in chains]), time.perf_counter() - began


def pgmpy():
    print(
        "\nEffective samples a second of the worst variable, by ArviZ. Warm-up counts for saltus."
    )
    print_header("Model", "pgmpy", "saltus", "Ratio", "One thread", "Ratio", "Untempered", "Ratio")
    rng = np.random.default_rng(7)

    def grid(coupling):
        pairs = [(pair, each * AGREE) for pair, each in zip(torus(3), coupling, strict=True)]
        return tables([2] * 9, pairs + [([at], rng.normal(0, 0.2, 2)) for at in range(9)])

    models = {
        "Warm grid, 3 by 3": grid(rng.normal(0, 0.3, 18)),
        "Frustrated grid, 3 by 3": grid(rng.choice([-1.0, 1.0], 18)),
        "Ferromagnet, 3 by 3": grid([0.5] * 18),
    }
    for name, model in models.items():
        draws, seconds = pgmpy_draws(model, DRAWS)
        theirs, cells = lowest_ess(draws) / seconds, []
        for settings in ({}, {"workers": 1}, {"rungs": 1}):
            found = saltus.sample("mrf", model, draws=4 * DRAWS, **settings)
            ours = lowest_ess(found.draws["variable"]) / found.stats["seconds"]
            cells += [f"{ours:,.0f}", f"{ours / theirs:,.0f}"]
        print_row(name, f"{theirs:,.0f}", *cells)


def one_grid(verb, size):
    """Return the nanoseconds a sample, the peak bytes a factor, and the seconds of all else."""
    call, model = getattr(saltus, verb), examples.grid(size, np.random.default_rng(0))
    began = time.perf_counter()
    found = call("mrf", model, seconds=size / 50_000)
    whole = time.perf_counter() - began
    tracemalloc.start()  # it slows Python down, so the memory gets a run of its own
    call("mrf", model, seconds=size / 50_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    totals = found.stats if verb == "sample" else attrs.asdict(found, recurse=False)
    factors = sum(len(each.scopes) for each in model.blocks)
    return 1e9 * totals["seconds"] / totals["samples"], peak / factors, whole - totals["seconds"]


def scale():
    print("\nA spin glass on a torus, with the defaults, for 20 microseconds a variable.")
    print_header("Verb", "Variables", "ns a sample", "Bytes a factor", "Other seconds")
    for verb in ("sample", "run"):
        getattr(saltus, verb)("mrf", examples.grid(100, np.random.default_rng(0)), seconds=0.05)
        for size in sized((100_000, 1_000_000), [400]):
            pace, memory, rest = one_grid(verb, size)
            print_row(verb, f"{size:,}", f"{pace:.0f}", f"{memory:.0f}", f"{rest:.1f}")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore", FutureWarning)
    parts = {each.__name__: each for each in (marginals, pgmpy, scale)}
    for part in sys.argv[1:] or parts:
        parts[part]()

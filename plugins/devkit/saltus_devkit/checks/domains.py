"""Checks of a domain as a whole."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np

import saltus
from saltus import Domain
from saltus_devkit.checks import states
from saltus_devkit.checks.case import (
    TINY,
    Skip,
    Violation,
    example,
    make_problem,
    settings_for,
    values,
)

MAX_STATES = 300
WELL_TRIED = 40  # proposals from a state, before its exits count as known


def reaches_every_state(_: Domain, domain: Domain) -> None:
    """The states are those that a start or a move gives and, for a partition, all groupings."""
    problem = make_problem(domain, size=TINY)
    walk = states.walk(problem)
    known = set(walk.seen)
    if len(problem.partitions) == 1 and len(problem.variables) == 2 and problem.size <= 6:
        known |= {(labels,) for labels in states.groupings(problem.size)}
    if len(known) > MAX_STATES:
        raise Skip(f"example({TINY}, rng) has over {MAX_STATES} states: make it smaller")
    for start in sorted(state for state in known if walk.tries[state] >= WELL_TRIED):
        reached, frontier = {start}, [start]
        for state in frontier:
            frontier += sorted(walk.flow[state].keys() - reached)
            reached |= walk.flow[state].keys()
        if missed := sorted(known - reached):
            raise Violation(
                f"its proposers ({', '.join(domain.proposers)}) never get from "
                f"{states.show(start)} to {states.show(missed[0])}, so a search can miss the best "
                "state. Add a proposer that undoes the others, or that makes the missing values."
            )


def starts_follow_the_seed(_: Domain, domain: Domain) -> None:
    problem = make_problem(domain, ())
    for start in domain.starts:
        outcomes = []
        for seed in (0, 1, 0):
            problem.search(start=start, seed=seed, samples=0)
            outcomes.append(values(problem))
        if outcomes[0] != outcomes[2]:
            raise Violation(
                f"its start '{start}' gave two states for one seed. Set every variable, and draw "
                "only from the generator that it is given."
            )


def trains_saves_and_writes(_: Domain, domain: Domain) -> None:
    data, settings = example(domain)
    with tempfile.TemporaryDirectory() as folder:
        path, output = Path(folder, "model"), Path(folder, "output")
        if domain.metric is None:
            model = saltus.shipped_model(domain.name)
        else:
            model = saltus.train(
                domain.name, data, samples=2000, **settings_for("train", domain, settings)
            )
        model.save(path)
        budget: dict[str, Any] = {"samples": 200} if domain.weights is None else {}
        result = saltus.run(path, data, **budget, **settings_for("run", domain, settings))
        result.write(output, anyway=True)  # a search this short may end infeasible
        if not output.exists():
            raise Violation("its `write` made no file. Write to the path that it is given.")


def shards_make_up_the_whole(_: Domain, domain: Domain) -> None:
    assert domain.shards
    whole, (data, settings) = make_problem(domain), example(domain)
    saltus.run(
        whole.model, data, scheduler="local", samples=0, **settings_for("run", domain, settings)
    )
    if domain.always_shard and domain.join_shards:
        return  # it may leave out the parts that need no search
    cut = domain.shards(whole.instance) or ()
    shards = [saltus.Problem(whole.model, each, **settings) for each in cut]
    starts = []
    for seed in (0, 1):
        for problem in (whole, *shards):
            problem.search(seed=seed, samples=0)
        starts.append(values(whole))
    # Only from a start that draws nothing are the shards in the whole's state.
    if starts[0] == starts[1] and not np.allclose(
        whole.features(), sum(each.features() for each in shards)
    ):
        raise Violation(
            "its shards' features do not add up to those of the whole, so a factor spans two "
            "shards or is in none. Cut only between variables that share no factor."
        )


CHECKS = (reaches_every_state, starts_follow_the_seed, trains_saves_and_writes)
SHARD_CHECKS = (shards_make_up_the_whole,)

"""Checks of a proposer."""

import difflib
import math
from collections.abc import Callable
from typing import Any

import numpy as np

import saltus
from saltus import Domain, Proposer
from saltus_devkit.checks import states
from saltus_devkit.checks.case import TINY, Skip, Violation, chains, make_problem, values

STEPS = 20
ALIKE = 0.85  # two letters of "relabel" swapped are so alike, and "move" and "remove" are not
SIGMAS = 5.0  # thousands of pairs of states may be compared, and none should fail by chance


def _is_linked(problem: saltus.Problem, kind: str) -> bool:
    """In Lists, moving an item changes the values of the places around it, which go unreported."""
    variables = problem.variables[kind]
    grouped = any(variables is p.items or variables is p.groups for p in problem.partitions)
    return not (grouped or variables.is_free() or variables.is_held())


def reports_changes(proposer: Proposer, domain: Domain) -> None:
    problem, moved = make_problem(domain), False
    groups = {id(partition.groups) for partition in problem.partitions}
    for number, _ in enumerate(chains(problem)):
        for step in range(STEPS):
            before, seed = values(problem), number * STEPS + step
            result = problem.search(
                proposers=[proposer.name],
                start="current",
                seed=seed,
                samples=1,
                temperature=1e9,
                record=True,
                keep_best=False,
            )
            for _, _, changed in result.trajectory or ():
                moved = True
                for kind, after in values(problem).items():
                    is_group = id(problem.variables[kind]) in groups
                    if _is_linked(problem, kind) and any(each == kind for each, _ in changed):
                        continue
                    for index in np.flatnonzero(np.not_equal(before[kind], after)).tolist():
                        if (kind, index) not in changed and not (is_group and after[index] == 0):
                            raise Violation(
                                f"it changed {kind} {index} but did not report it, so no option "
                                "can follow on. Call move.report(variables, index) for it."
                            )
    if not moved:
        raise Skip("it declined every time on the example")


def writes_through_the_journal(proposer: Proposer, domain: Domain) -> None:
    problem = make_problem(domain)
    for chain in chains(problem, proposers=[proposer.name]):
        for step in range(STEPS):
            before = values(problem), problem.features()
            if (changed := chain.propose()) and step % 2:
                chain.accept()
                continue
            if changed:
                chain.reject()
            if values(problem) != before[0] or not np.allclose(
                problem.features(), before[1], equal_nan=True
            ):
                raise Violation(
                    "a rejected move left its mark, so a write bypassed the journal. Keep all "
                    "changing state in Variables, a Partition, an IntCache or a FloatCache, and "
                    "write it with `x[i] = value`, never with assign() or into a numpy array."
                )


def follows_the_seed(proposer: Proposer, domain: Domain) -> None:
    def history(problem: saltus.Problem) -> list[object]:
        seen: list[object] = []
        for chain in chains(problem, proposers=[proposer.name]):
            for _ in range(STEPS):
                if chain.propose():
                    chain.accept()
                seen.append(values(problem))
        return seen

    problem = make_problem(domain)
    if history(problem) != history(problem):
        raise Violation(
            "one seed gave two different runs. Draw only from world.randint, world.random and "
            "variables.draw, never from random or numpy.random, and keep no state between calls."
        )


def has_the_right_ratio(proposer: Proposer, domain: Domain) -> None:
    """Ignoring the score, all states are equally likely, so flows between them must balance."""
    walk = states.walk(make_problem(domain, size=TINY), proposers=[proposer.name])
    for state, flows in list(walk.flow.items()):
        for other, forward in list(flows.items()):
            tries, back_tries = walk.tries[state], walk.tries[other]
            if back_tries == 0:
                continue
            backward = walk.flow[other][state]
            rate = (forward + backward) / (tries + back_tries)
            error = math.sqrt(rate * (1 / tries + 1 / back_tries))
            enough = rate * min(tries, back_tries) >= 3
            if enough and abs(forward / tries - backward / back_tries) > SIGMAS * error:
                raise Violation(
                    f"it claims to be exact, but goes from {states.show(state)} to "
                    f"{states.show(other)} with chance {forward / tries:.3f}, and back with "
                    f"{backward / back_tries:.3f}. Set move.log_q_ratio to log q(old | new) - "
                    "log q(new | old), counting the draw of its arguments, or remove exact=True."
                )


def spells_its_role(proposer: Proposer, _: Domain) -> None:
    """Any word may be a role, so only one that nearly is another proposer's is taken for a slip."""
    parts = [each.part for each in saltus.installed() if each.kind == "proposer"]
    roles = {each.role for each in parts if each.role and each.full_name != proposer.full_name}
    close = difflib.get_close_matches(str(proposer.role), roles, n=1, cutoff=ALIKE)
    if close and proposer.role not in roles:
        raise Violation(
            f"no other proposer has its role '{proposer.role}', so no option carries over. Did "
            f"you mean '{close[0]}'? If not, choose a word that is less like it."
        )


def checks_of(proposer: Proposer) -> list[Callable[[Any, Domain], None]]:
    exact = [has_the_right_ratio] if proposer.exact else []
    role = [spells_its_role] if proposer.role else []
    return [*role, reports_changes, writes_through_the_journal, follows_the_seed, *exact]

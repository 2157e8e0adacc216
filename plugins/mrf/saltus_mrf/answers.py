"""The present state as it is handed out."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from saltus import InputError
from saltus_formats import write_values
from saltus_mrf.field import Field
from saltus_mrf.formats import results
from saltus_mrf.formats.suffixes import extension


def answer(field: Field) -> dict[Any, Any]:
    return dict(zip(field.tables.names, _named(field, _observed_state(field)), strict=True))


def check_output(path: Path) -> None:
    suffix = extension(path)
    if suffix == ".evid":  # a later run would read it unasked
        raise InputError(f"{path}: this is the name of a file of evidence. Choose another name.")
    if suffix in results.OTHER_TASKS:
        raise InputError(
            f"{path}: a search gives one state, which is no {suffix[1:].upper()} result. "
            "End the name in .MPE, .MAP or .csv."
        )


def write(field: Field, path: Path) -> None:
    check_output(path)
    state, suffix = _observed_state(field), extension(path)
    if suffix in results.STATES:
        results.write_state(suffix[1:].upper(), state, path)
    else:
        write_values(path, field.tables.names, _named(field, state))


def report(field: Field) -> str:
    tables, (score, fault) = field.tables, _assessed(field)
    energy = 0.0 - score  # never -0
    found = f"Energy: {energy:,.10g}."
    if fault:
        found = f"No possible state was found: {fault}."
    elif tables.objective == "probability":
        found = f"Log probability, up to a constant: {score:,.10g}. {found}"
    elif tables.objective == "max-cut":
        ones = int(field.variables.values().sum())
        found = (
            f"Cut: {score:,.10g}. Nodes on each side: {len(tables.sizes) - ones:,} and {ones:,}."
        )
    source = f", from {tables.evidence_file}" if tables.evidence_file else ""
    seen = f"Observed: {(field.evidence >= 0).sum():,}{source}."
    return f"Variables: {len(tables.sizes):,}. {seen}\n{found}\nThe search proves no optimum."


def _named(field: Field, state: NDArray[np.int32]) -> list[Any]:
    indices: list[int] = state.tolist()
    if field.tables.states is None:
        return indices
    return [values[at] for values, at in zip(field.tables.states, indices, strict=True)]


def _assessed(field: Field) -> tuple[float, str]:
    """Score the state from the tables as they were given, and say what rules it out, if any."""
    state, score, zeros = field.variables.values(), field.tables.constant + 0.0, 0
    for scopes, scores in field.tables.blocks:
        entries = scores[(np.arange(len(scopes)), *state[scopes].T)]
        score, zeros = score + float(entries.sum()), zeros + int((entries == -np.inf).sum())
    against = int(((field.evidence >= 0) & (field.evidence != state)).sum())
    fault = f"in the best one, {zeros:,} {'factor is' if zeros == 1 else 'factors are'} zero"
    if against:
        fault += f", and the evidence on {against:,} of the variables is not met"
    return score, fault if zeros or against else ""


def _observed_state(field: Field) -> NDArray[np.int32]:
    """The score does not read observed variables, so it cannot see one that was moved."""
    state = field.variables.values()
    if against := int(((field.evidence >= 0) & (field.evidence != state)).sum()):
        raise InputError(
            f"The evidence on {against:,} of the variables is not met. Leave those as they start."
        )
    return state

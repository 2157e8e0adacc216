"""The domain's settings, and how its models come in and its states go out."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs
import numpy as np

import saltus
from saltus import InputError, Setting
from saltus_mrf.answers import answer, check_output, report, write
from saltus_mrf.evidence import observed
from saltus_mrf.field import Field, make_field
from saltus_mrf.formats.results import write_mar
from saltus_mrf.objects import as_tables
from saltus_mrf.tables import Tables

__all__ = ["SETTINGS", "answer", "build", "check_output", "read", "report", "write", "write_mar"]

OBJECTIVES = ("probability", "max-cut", "ising", "qubo")
SETTINGS = [
    Setting("objective", f"One of {', '.join(OBJECTIVES)}. Default: what the file says."),
    Setting("evidence", "A file of observed values, or 'none'. Default: MODEL.uai.evid, if any."),
    Setting("format", "Of a graph, such as edges or gset. Default: what it looks like."),
    Setting("weight", "The column or attribute that holds a graph's weights, or 'none'."),
]


def read(path: Path, settings: Mapping[str, Any]) -> Tables:
    from saltus_mrf.formats import evidence_files, reading

    _check(settings)
    tables = reading.read_model(path, settings["objective"], settings["format"], settings["weight"])
    evidence = settings["evidence"]
    if not _is_path(evidence) and tables.objective == "probability":
        evidence = evidence_files.beside(path)
    return _with_evidence(tables, evidence) if _is_path(evidence) else tables


def build(world: saltus.World, data: Any, settings: Mapping[str, Any]) -> Field:
    _check(settings)
    tables = as_tables(data, settings["objective"], settings["weight"])
    return make_field(world, _with_evidence(tables, settings["evidence"]))


def _check(settings: Mapping[str, Any]) -> None:
    objective, evidence = settings["objective"], settings["evidence"]
    if objective is not None and objective not in OBJECTIVES:
        raise InputError(f"Unknown objective '{objective}'. Choose from: {', '.join(OBJECTIVES)}.")
    for name in ("format", "weight"):
        if settings[name] is not None and objective != "max-cut":
            raise InputError(f"--{name} is for graphs. Add --objective max-cut, or leave it out.")
    if not (evidence is None or _is_path(evidence) or hasattr(evidence, "items")):
        raise InputError("Give the evidence as a dict from variables to values, a path or 'none'.")


def _is_path(evidence: Any) -> bool:
    return isinstance(evidence, str | os.PathLike)


def _with_evidence(tables: Tables, evidence: Any) -> Tables:
    if not _is_path(evidence):
        return tables if evidence is None else observed(tables, evidence)
    if evidence == "none":
        return attrs.evolve(tables, evidence=np.full_like(tables.evidence, -1), evidence_file=None)
    if tables.evidence_file == str(Path(evidence)):  # it was read with the model
        return tables
    from saltus_mrf.formats import evidence_files

    return evidence_files.read(Path(evidence), tables)

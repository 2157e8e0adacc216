"""Tells what a file holds, and reads it."""

import re
from pathlib import Path

from saltus import InputError
from saltus_formats import ListFile, read_graph
from saltus_mrf import quadratic
from saltus_mrf.formats import coefficients, uai
from saltus_mrf.formats.suffixes import extension
from saltus_mrf.tables import Tables

UAI = (".uai", ".lg")
_ABOVE = r"(?s)(?:\s|(?://|%)[^\n]*+|/\*.*?\*/)*+"  # comments
_UNREAD = {
    _ABOVE + r"(network|variable)\s+[^{]{0,200}\{": "a BIF file",
    _ABOVE + r"net\s*\{": "Hugin's format",
    r"(?is)\s*<.*<BIF\b": "an XMLBIF file",
    r"(?s)\s*<.*<smile\b": "GeNIe's format",
}


def read_model(path: Path, objective: str | None, format: str | None, weight: str | None) -> Tables:
    suffix = extension(path)
    if objective == "max-cut" and suffix not in UAI:
        return quadratic.of_cut(read_graph(path, signed=True, format=format, weight=weight))
    file = ListFile(path)
    text = file.text or ""
    if file.text is not None and not text.strip():
        raise InputError(f"{path}: the file is empty. Get a whole copy.")
    for name in (name for start, name in _UNREAD.items() if re.match(start, text[: 2**16])):
        raise InputError(
            f"{path}: this is {name}, which saltus does not read. Load it with pgmpy and give "
            "saltus.run that model, or convert it to UAI's format."
        )
    is_uai = suffix in UAI or uai.is_uai(text)
    declared = "probability" if is_uai else coefficients.declared_objective(text, path)
    if declared and objective not in (None, declared):
        raise InputError(
            f"{path}: the file says that its objective is {declared}, not {objective}. "
            "Leave --objective out."
        )
    if (objective := declared or objective) is None:
        raise InputError(
            f"{path}: the file does not say what to optimise. Choose --objective max-cut for a "
            "graph, or ising or qubo for coefficients. A UAI model starts with MARKOV or BAYES."
        )
    if objective == "probability":
        return uai.read(text, path, logs=suffix == ".lg")
    return coefficients.read(file, objective)

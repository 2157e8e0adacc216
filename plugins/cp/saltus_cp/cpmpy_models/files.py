"""Reads a model's file with CPMpy's loaders. None of them runs code."""

import contextlib
import io
import re
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cpmpy
from cpmpy.tools.io import load, load_formats

from saltus import InputError
from saltus_cp.cpmpy_models.formulating import formulate_model, variables_in
from saltus_cp.cpmpy_models.integer_programs import FORMATS, read_integer_program
from saltus_cp.formulation import Formulation
from saltus_formats import read_text

EXTENSIONS = {name: name for name in ("cnf", "wcnf", "opb", *FORMATS)}
EXTENSIONS |= {"xml": "xcsp3", "sdk": "sudoku", "sm": "rcpsp", "dimacs": "dimacs"}
DIMACS = ("cnf", "wcnf", "dimacs")
BY_LINE = (*DIMACS, "opb")  # loaders that stop at the line which is wrong


class _Lines(io.StringIO):
    """Tells which line a loader has come to."""

    is_finished = False

    def __next__(self) -> str:  # type: ignore[override]
        line = self.readline()
        self.is_finished = not line
        if not line:
            raise StopIteration
        return line

    def place(self) -> str:
        number = self.getvalue().count("\n", 0, max(self.tell() - 1, 0)) + 1
        return "" if self.is_finished else f", line {number}"


def read_model(path: Path, given: str | None) -> Formulation:
    name = _format_of(path, given)
    if not (text := read_text(path)).strip():
        raise InputError(f"{path}: the file is empty. Give one that holds a model.")
    first = int(cpmpy.boolvar().name.removeprefix("BV"))
    try:
        model = read_integer_program(text, name) if name in FORMATS else _load(text, name, path)
        return formulate_model(model, _numbered(model, first) if name in DIMACS else None)
    except ImportError as error:
        raise InputError(
            f"{path}: reading {name} needs one more package ({error}). "
            "Install it with: pip install 'saltus[cp-files]'"
        ) from None
    except InputError as error:
        raise (
            error if str(error).startswith(str(path)) else InputError(f"{path}: {error}")
        ) from None


def _format_of(path: Path, given: str | None) -> str:
    suffixes = [each[1:].lower() for each in reversed(path.suffixes)]
    known = sorted(set(load_formats()) - {"gms"})  # CPMpy lists it, but SCIP only writes it
    if given is None and {"pickle", "pkl", "py"} & set(suffixes):
        raise InputError(
            f"{path}: loading this would run its code, so saltus does not. Save the model with "
            "cpmpy.tools.io.write, or solve it from Python with CPM_saltus."
        )
    name = given or next((EXTENSIONS[each] for each in suffixes if each in EXTENSIONS), None)
    if name not in known:
        cause = f"there is no format '{given}'" if given else "its extension names no format"
        raise InputError(f"{path}: {cause}. Give --format one of: {', '.join(known)}.")
    return str(name)


def _load(text: str, name: str, path: Path) -> Any:
    lines = _Lines(_in_current_dimacs(text) if name in DIMACS else text)
    try:
        with _quietly():
            return load(lines, name)
    except ImportError:
        raise
    except (Exception, SystemExit) as error:
        place, said = lines.place() if name in BY_LINE else "", str(error).strip().splitlines()
        cause = said[0] if said else type(error).__name__
        raise InputError(
            f"{path}{place}: this is not valid {name} ({cause:.200}). "
            "Mend the file, or name its format with --format."
        ) from None


def _in_current_dimacs(text: str) -> str:
    """SATLIB ends a file with %. An older WCNF marks a hard clause by a weight, its `top`."""
    text = re.split(r"(?m)^%", text)[0]
    if not (header := re.search(r"(?m)^\s*p\s+wcnf\s+\d+[ \t]+\d+[ \t]+(\d+)", text)):
        return text
    return re.sub(r"(?m)^[ \t]*(\d+)", lambda e: "h" if int(e[1]) >= int(header[1]) else e[0], text)


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """The loader of XCSP3 prints its errors, and adds to the program's arguments."""
    arguments = sys.argv[:]
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
            yield
    finally:
        sys.argv[:] = arguments


def _numbered(model: Any, first: int) -> list[Any]:
    """Call the file's variable 7 `x7`, and return all in order. CPMpy counts on from `first`."""
    variables = variables_in(model.constraints, model.objective_)
    for each in (e for e in variables if e.name.startswith("BV")):
        each.name = f"x{int(each.name[2:]) - first}"
    return sorted(variables, key=lambda each: int(each.name[1:]))

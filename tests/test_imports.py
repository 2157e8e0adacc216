"""No module imports itself by way of others, not even from within a function."""

import graphlib
import tomllib
from pathlib import Path

import grimp


def test_imports_form_no_circle():
    settings = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())
    packages = settings["tool"]["importlinter"]["root_packages"]
    graph = grimp.build_graph(*packages, exclude_type_checking_imports=True, cache_dir=None)
    imports = {each: graph.find_modules_directly_imported_by(each) for each in graph.modules}
    assert "saltus.compiler.backend" in imports["saltus.compiler.routine"]  # within a function
    graphlib.TopologicalSorter(imports).prepare()  # its CycleError lists the circle

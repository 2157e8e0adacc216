"""Discovers the options that the domains ship, from generated instances and no option at all.

Usage: find_options.py [routing] [location-routing] [cp] [graph] [mrf]
It rewrites each one's shipped.py, for ruff to format. Each family takes about two CPU minutes.
If SALTUS_FOUND names a folder, what is found is kept there, and is not looked for twice.
"""

import json
import os
import sys
import tempfile
import time
from pathlib import Path

import saltus
from common import sized, two_processes
from families import FAMILIES, discovered
from saltus.moves.option import primitives, shape

PLUGINS = Path(__file__).resolve().parents[1] / "plugins"
MODULES = {
    "routing": "routing/saltus_routing",
    "location-routing": "routing/saltus_routing/location",
    "cp": "cp/saltus_cp",
    "graph": "graph/saltus_graph",
    "mrf": "mrf/saltus_mrf",
}
SOURCE = '''"""The options that `discover` kept. benchmarks/find_options.py writes this file."""

from saltus import Agenda, Option

OPTIONS = {!r}
'''


def _find(name: str, seed: int, folder: Path) -> dict:
    path, notes = (folder / f"{name}-{seed}{each}" for each in (".json", ".notes.json"))
    if not notes.exists():
        began = time.process_time()
        found = discovered(name, seed, workers=1)
        found.save(path)
        notes.write_text(json.dumps({"naive": found.naive, "cpu": time.process_time() - began}))
    return json.loads(notes.read_text()) | {"path": path}


def found_for(runs: list[tuple[str, int]]) -> list[dict]:
    """For each family and seed, return the options' `path`, the `naive` settings and the `cpu`."""
    folder = Path(os.environ.get("SALTUS_FOUND") or tempfile.mkdtemp())
    with two_processes() as pool:
        return list(pool.map(_find, *zip(*runs, strict=True), [folder] * len(runs)))


def ship(domain: str) -> None:
    """Of options that differ only in their numbers, the first family's is shipped."""
    runs = [(name, 0) for name, each in FAMILIES.items() if each.domain == domain]
    options = [o for each in found_for(runs) for o in saltus.load_options(each["path"], domain)]
    if domain == "location-routing":  # It inherits the options that stay within routing.
        options = [each for each in options if {"set", "swap"} & set(primitives(each))]
    by_shape = {}
    for each in options:
        by_shape.setdefault(shape(each), each)
    path = sized(PLUGINS / MODULES[domain], Path()) / "shipped.py"
    path.write_text(SOURCE.format(list(by_shape.values())))
    print(f"Wrote {len(by_shape)} options to {path}.")


if __name__ == "__main__":
    for name in sys.argv[1:] or MODULES:
        ship(name)

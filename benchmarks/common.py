"""What the benchmarks share: the labelled data beside the checkout, and table printing."""

import contextlib
import csv
import gzip
import importlib
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import numpy as np

import saltus
from saltus.hooks.loading import _parts_of
from saltus_formats import read_table

SHARED = Path(os.environ.get("SALTUS_SHARED", Path(__file__).resolve().parents[2] / "shared"))
IS_TOY = bool(os.environ.get("SALTUS_TOY"))
PRIMITIVES = ("shatter", "make-singleton", "merge-entities", "similar-mention")
LABELLED = {"id": "id", "truth": "cluster"}
TOY_DISCOVERY = {"work": 500, "effort": 1, "rounds": 1, "runs": 2}
BY_SOURCE = ("dblp_acm", "abt_buy", "musicbrainz20k", "amazon_google")  # told their source column
PRIORS = Path(os.environ.get("SALTUS_PRIORS", tempfile.gettempdir()))
# Each of two priors is trained without one of these halves. Sets of one origin share a half.
HALVES = {
    "a": "AER DAAG HSAUR Stat2Data bakeoff gapminder gt tidyr "
    "dblp_acm abt_buy amazon_google affiliations musicbrainz20k dblp_scholar chicago_sites "
    "patstat febrl3 mailing_list people common_names cora cora1295 citeseer aminer_authors".split(),
    "b": "openintro nycflights13 magellan "
    "restaurants cddb walmart_amazon imdb_dbpedia splink_historical_50k splink_fake_1000 "
    "sysreview_cytology sysreview_diabetes sysreview_digital_work sysreview_haematology "
    "sysreview_respiratory sysreview_stroke".split(),
}


def sized(full, toy):
    """Return a budget or a size: the small one while toy.py runs the benchmarks."""
    return toy if IS_TOY else full


FOLDS = range(sized(3, 1))
BRIEF = sized({}, {"runs": 2, "rounds": 1, "max_samples": 300})  # for discovery to a metric


def two_processes():
    """A toy run stays in its own process, which has the kernels loaded."""
    return sized(ProcessPoolExecutor, ThreadPoolExecutor)(sized(2, 1))


@contextlib.contextmanager
def plugin_in(folder: Path, name: str):
    """Import a plugin's module, and treat it as installed unless it is."""
    sys.path.append(str(folder))
    sys.dont_write_bytecode = True  # the folder may not be ours
    module, known = importlib.import_module(name), [each.part for each in saltus.installed()]
    parts = _parts_of(module)
    is_installed = any(each.kind == "domain" and str(each) in map(str, known) for each in parts)
    with saltus.using(*[] if is_installed else parts):
        yield module


def read_packed(plugin, path: Path):
    """Have an outside plugin read a file that is kept packed."""
    with tempfile.TemporaryDirectory() as folder:
        (plain := Path(folder, "data")).write_bytes(gzip.decompress(path.read_bytes()))
        return plugin.read(plain, {})


def tool(name: str, *arguments: object) -> str:
    """Run one of the independent scripts, and return what it prints."""
    script = SHARED / "tools" / name
    if not script.exists():
        sys.exit(f"{script} is missing. Set SALTUS_SHARED to the folder with data/ and tools/.")
    command = [sys.executable, str(script), *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def origin_of(name: str) -> str:
    """An everyday table is named for the package that published it."""
    return name.removeprefix("ordinary/").partition("/")[0].partition("-")[0]


@contextlib.contextmanager
def held_out_prior(name: str):
    """Swap the shipped prior for one that never saw a set. Delete it when the features change."""
    half = next(half for half, names in HALVES.items() if origin_of(name) in names)
    path = PRIORS / f"prior_{half}.saltus"
    if not path.exists():
        script = Path(__file__).resolve().parents[1] / "plugins/coref/prior/build.py"
        subprocess.run([sys.executable, script, SHARED, path, *HALVES[half]], check=True)
    with mock.patch("saltus_coref.matching.scoring.storage.PRIOR", path):
        yield


def records_of(name: str) -> Path:
    stem = SHARED / "data" / "er" / (name if "/" in name else f"{name}/records")
    return next(stem.parent.glob(f"{stem.name}.csv*"), stem)


def labelled_table(name: str):
    table = read_table(records_of(name))
    return table, np.unique(table.column("cluster", name), return_inverse=True)[1]


def pair_scores(found, truth) -> tuple[float, float, float]:
    """Return pairwise precision, recall and F1."""
    both, claimed, true = (
        (lambda sizes: (sizes * (sizes - 1)).sum())(np.unique(labels, return_counts=True)[1])
        for labels in (found.astype(np.int64) << 32 | truth, found, truth)
    )
    return both / max(claimed, 1), both / max(true, 1), 2 * both / max(claimed + true, 1)


def split(name: str, fold: int, folder: Path) -> None:
    """Write train.csv, test.csv and truth.csv for a set such as "cora" or "cora/fields"."""
    tool("folds.py", records_of(name), fold, folder)


def split_tokens(name: str, fold: int, folder: Path) -> None:
    """Write train.jsonl, test.jsonl, test.txt and truth.csv for a set of labelled strings."""
    sources = [SHARED / "data" / each / name / "tokens.jsonl" for each in ("references", "er")]
    tool("folds.py", sources[0] if sources[0].exists() else sources[1], fold, folder)


def read_lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def labelled_test(folder: Path) -> list[dict[str, str]]:
    rows = zip(read_rows(folder / "test.csv"), read_rows(folder / "truth.csv"), strict=True)
    return [record | truth for record, truth in rows]


def raced(model, instances, entrants, seeds=3, **settings) -> dict[str, np.ndarray]:
    """Return each entrant's scores, as [instance, seed]."""
    races = [saltus.race(model, each, entrants, seeds=seeds, **settings) for each in instances]
    return {name: np.array([race.scores[name] for race in races]) for name in entrants}


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|" + "---|" * len(cells))

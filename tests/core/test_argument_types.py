"""A wrongly typed argument is an InputError that names it."""

import numpy as np
import pytest

import saltus
import saltus_coref
from saltus.discovery.plan import DISCOVERY_SETTINGS
from saltus.sampling.plan import SAMPLING_SETTINGS
from saltus.search.settings import RACING_SETTINGS, SEARCH_SETTINGS, TRAINING_SETTINGS
from saltus_mrf import FactorGraph

EDGES = [(0, 1), (1, 2), (2, 0), (3, 4)]
ROWS = [{"name": name, "cluster": name} for name in ("Ann Lee", "Ann Lee", "Bo Chen")]
VERBS = {
    "train": ("coref", ROWS, (*TRAINING_SETTINGS, "learner", "templates", "workers", "truth")),
    "run": ("graph", EDGES, (*SEARCH_SETTINGS, "templates", "scheduler", "workers", "resolution")),
    "discover": ("graph", EDGES, (*RACING_SETTINGS, *DISCOVERY_SETTINGS, "workers")),
    "sample": ("mrf", FactorGraph({"a": [0, 1]}), (*SAMPLING_SETTINGS, "workers")),
}
CASES = [(verb, name) for verb, (*_, names) in VERBS.items() for name in dict.fromkeys(names)]


@pytest.mark.parametrize(("verb", "name"), CASES)
def test_each_keyword_of_each_verb(verb, name):
    first, data, _ = VERBS[verb]
    usual = {"truth": "cluster"} if verb == "train" else {}
    with pytest.raises(saltus.InputError, match=f"(?i){name}"):
        getattr(saltus, verb)(first, data, **usual | {name: object()})


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("path", lambda: saltus.Model.load(3)),
        ("path", lambda: saltus.shipped_model("graph").save(None)),
        ("path", lambda: saltus.run("graph", EDGES, work=100).write([])),
        ("options", lambda: saltus.save_options("never.json", ["move"], "graph")),
        ("trajectories", lambda: saltus.rank_options("moves.jsonl")),
        ("scales", lambda: saltus.compose("both", "", ["graph", "mrf"], scales=[1, 2])),
        ("part", lambda: saltus.using([]).__enter__()),
        ("pretokenized", lambda: saltus.run("parsing", ["a b"], pretokenized="no")),
        ("beam", lambda: saltus.run("parsing", ["a b"], beam="wide")),
        ("merged", lambda: saltus_coref.dedupe(ROWS, merged="no")),
        ("model", lambda: saltus_coref.dedupe(ROWS, model=3)),
        ("`data`", lambda: saltus_coref.dedupe(object())),
        ("`labels`", lambda: saltus_coref.dedupe(ROWS, labels=object())),
        ("`labels`", lambda: saltus_coref.dedupe(ROWS, labels=3)),
        ("`previous`", lambda: saltus_coref.dedupe(ROWS, previous=object())),
        ("`found`", lambda: saltus_coref.lookup(ROWS, 3)),
        ("`dev`", lambda: saltus.train("parsing", ["(S (N a))"], dev=3)),
    ],
)
def test_other_calls(name, call):
    with pytest.raises(saltus.InputError, match=name):
        call()


def test_numpy_numbers_and_any_kind_of_list_are_taken():
    given = {"seed": np.int64(1), "work": np.float32(1e4), "levels": np.False_}
    result = saltus.run("graph", EDGES, proposers=iter(["move"]), **given)
    assert result.answer == [{0, 1, 2}, {3, 4}]

import csv
import json
from pathlib import Path

import attrs
import bibtexparser
import numpy as np
import pytest

import saltus
from saltus_citations.alignment import NONE, align, compare, shares_found
from saltus_citations.bridges import FIELD_UNIT
from saltus_citations.examples import citations
from saltus_citations.thinning import CLOSEST, DRAWN, thin

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


@pytest.fixture(scope="module")
def joint():
    return saltus.train("citations", citations(60, np.random.default_rng(0)), samples=12_000)


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    """Run the shipped model on a text, and return the output's path."""
    monkeypatch.chdir(tmp_path)

    def run(text, output):
        Path("in.txt").write_text(text, "utf-8")
        assert cli(f"citations run in.txt -o {output}")[0] == 0
        return Path(output)

    return run


def test_it_learns_both_tasks_and_a_seed_fixes_the_result(joint):
    unseen = citations(60, np.random.default_rng(1))
    first, second = (saltus.evaluate(joint, unseen) for _ in range(2))
    assert first.metrics["pairwise-f1"] > 0.9 and first.metrics["token-accuracy"] > 0.95
    assert (first.metrics, first.samples) == (second.metrics, second.samples)


def test_the_pipeline_has_the_taggers_labels_from_any_start(joint):
    unseen = citations(30, np.random.default_rng(1))
    tagger = saltus.Model(
        "segmentation",
        {name: joint.weights[f"citations.{name}"] for name in ("token", "transition")},
        ("relabel-token",),
        settings={key.removeprefix("segmentation."): v for key, v in joint.settings.items()},
    )
    hot = {"start": "random", "temperature": 100, "samples": 3000, "keep_best": False}
    alone = saltus.run(tagger, unseen).values["token"].tolist()
    assert saltus.run(joint, unseen, pipeline=True, **hot).values["token"].tolist() == alone
    assert saltus.run(joint, unseen, **hot).values["token"].tolist() != alone


def test_clusters_change_labels(joint):
    """Three citations correct a fourth's labels, but only if it is in their cluster."""
    model = attrs.evolve(
        joint, weights={"aligned-labels": joint.weights["citations.aligned-labels"]}
    )
    texts = ["Lund Sparse trees"] * 4 + [f"Fox {number}" for number in range(20)]
    problem = saltus.Problem(model, texts)
    for clusters, outcome in (([0, 0, 0, 0], [0, 4, 4]), ([0, 0, 0, 1], [0, 0, 4])):
        problem.variables["token"].assign([0, 4, 4] * 3 + [0, 0, 4] + [0, 4] * 20)
        problem.partitions[0].assign([*clusters, *range(4, 24)])
        result = problem.search(start="current", proposers="copy-labels")
        assert result.values["token"][9:12].tolist() == outcome


def test_labels_change_what_a_merge_is_worth(joint):
    """A difference of years counts against a merge only while the years are labelled as dates."""
    names = joint.settings["segmentation.labels"]
    weights = np.zeros((len(names), 6))
    weights[names.index("date"), 5] = -7 / (100 * FIELD_UNIT)  # a conflict
    model = attrs.evolve(joint, weights={"field-agreement": weights.ravel()})
    problem = saltus.Problem(model, ["Sparse trees 1999", "Sparse trees 2004"])
    for last, worth in (("date", -7), ("pages", 0)):
        problem.variables["token"].assign([names.index(n) for n in ("title", "title", last)] * 2)
        problem.instance.coref.clusters.assign(np.arange(2))
        chain = problem.chain(start="current", proposers="merge-entities")
        assert chain.propose() and chain.score_delta == pytest.approx(worth)
        chain.reject()


def test_the_bridges_stay_true_over_a_long_walk_in_large_clusters(joint):
    problem = saltus.Problem(joint, citations(20, np.random.default_rng(2)))
    option = saltus.Option(
        "copy-labels", "neighbour", "merge-entities", "any-one", "relabel-segment", best_prefix=True
    )
    problem.search(start="random", samples=0)
    before = problem.score()
    hot = {"temperature": 30, "samples": 5000, "keep_best": False, "trace": True}
    result = problem.search(start="current", options=[option], **hot)
    assert result.accepted > 500
    assert result.trace["score"][-1] == pytest.approx(problem.score() - before)


def test_a_change_of_label_compares_only_its_own_cluster(joint):
    problem = saltus.Problem(joint, citations(40, np.random.default_rng(2)))
    problem.search()
    chain = problem.chain(start="current", proposers="relabel-token")
    bridge = next(t.data for t in problem._graph.templates if t.part.name == "aligned-labels")
    stamps, labels = bridge.row_stamps.copy(), problem.variables["token"].values()
    assert chain.propose()
    (token,) = np.flatnonzero(labels != problem.variables["token"].values())
    cluster, pairs = problem.variables["mention"].values(), bridge.links.alignment.pairs
    citation = problem.instance.segmentation.string[token]
    own = (pairs == citation).any(axis=1) & (cluster[pairs[:, 0]] == cluster[pairs[:, 1]])
    assert own.any() and (stamps != bridge.row_stamps).any(axis=1).tolist() == own.tolist()


def test_discovery_finds_chains_that_cross(joint):
    data = citations(40, np.random.default_rng(3))
    moves = "merge-neighbours,make-singleton,shift-boundary,relabel-segment"
    found = saltus.discover(joint, data, method="paper", proposers=moves, max_length=2, runs=2)
    links = {each.option.steps for each in found.candidates}
    assert {
        ("merge-neighbours", "relabel-segment"),
        ("shift-boundary", "make-singleton"),
    } <= links


def test_tokens_are_aligned_across_moved_fields():
    texts = ["Lund 1999 Sparse trees of Learning", "Lund. Sparse Trees. Annals of Learning, 1999"]
    compared = compare([text.split() for text in texts], np.array([[0, 1]], np.int32))
    alignment = align(compared, np.array([0]))
    assert shares_found(compared).tolist() == [[1, pytest.approx(6 / 7)]]
    assert alignment.partner[:6].tolist() == [NONE, NONE, 1, 2, 4, 5]
    assert alignment.found[6:].tolist() == [100, 100, 100, 0, 100, 100, 100]


def test_thinning_keeps_the_closest_pairs_and_the_total_weight():
    pairs = np.column_stack(np.triu_indices(200, 1))
    likeness = np.random.default_rng(1).random(len(pairs))
    kept, stands_for = thin(pairs, likeness)
    assert len(kept) < 200 * (CLOSEST + DRAWN)
    assert stands_for.sum() == pytest.approx(len(pairs), rel=0.12)  # three standard errors
    for citation in range(200):
        own = np.flatnonzero((pairs == citation).any(axis=1))
        assert set(own[np.argsort(-likeness[own])[:CLOSEST]]) <= set(kept[stands_for == 1])


def test_training_without_clusters_names_the_line(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.txt").write_text("\n<author> A. Fox </author>\n")
    for verb in ("train in.txt -o model --learner samplerank", "evaluate in.txt"):
        status, _, err = cli(f"citations {verb}")
        assert status == 2 and "in.txt, line 2: this citation has no 'cluster'" in err


def test_citations_with_no_clusters_train_a_model_that_merges():
    train, unseen = (citations(60, np.random.default_rng(seed)) for seed in (0, 1))
    bare = [{"tokens": each["tokens"], "labels": each["labels"]} for each in train]
    found = saltus.evaluate(saltus.train("citations", bare, samples=5000), unseen).metrics
    assert found["pairwise-f1"] > 0.9 and found["token-accuracy"] > 0.95


def test_identical_citations_come_together_from_any_start(joint):
    data = citations(20, np.random.default_rng(1)) * 3
    matched, found = (saltus.evaluate(joint, data, start=each) for each in ("matched", "random"))
    assert found.metrics["pairwise-f1"] == matched.metrics["pairwise-f1"] > 0.9


def test_a_model_of_plain_text_runs_whole_and_refuses_a_review():
    data = citations(40, np.random.default_rng(0))
    model = saltus.train("citations", data, learner="samplerank", samples=12_000)
    assert saltus.evaluate(model, data).metrics["pairwise-f1"] > 0.9
    with pytest.raises(saltus.InputError, match="--report needs a model that matches by fields"):
        saltus.run(model, data, report="page.html")


def test_parts_searched_apart_mend_labels_whatever_the_workers(joint, monkeypatch):
    """A weak tagger leaves much for the search to mend."""
    monkeypatch.setattr("saltus_citations.shards.SIZE", 10)
    noise, weights = np.random.default_rng(0), joint.weights["citations.token"]
    noisy = (weights + noise.normal(0, 4 * weights.std(), len(weights))) / 20
    weak = {
        "citations.token": noisy,
        "citations.transition": joint.weights["citations.transition"] / 20,
    }
    model = attrs.evolve(joint, weights=joint.weights | weak)
    unseen = citations(80, np.random.default_rng(4))
    start, one, two = (
        saltus.evaluate(model, unseen, **given)
        for given in ({"pipeline": True}, {"workers": 1}, {"workers": 2})
    )
    assert all(one.values[kind].tolist() == two.values[kind].tolist() for kind in one.values)
    assert one.gain > 0 and one.score > start.score
    assert one.metrics["token-accuracy"] > start.metrics["token-accuracy"]


def test_the_shipped_model_merges_a_pasted_bibliography(run):
    assert (
        next(e.part for e in saltus.installed() if e.name == "citations")
        .shipped_model.stat()
        .st_size
        < 5e6
    )
    text = (EXAMPLES / "refs.txt").read_text("utf-8")
    library = bibtexparser.parse_file(str(run(text, "out.bib")))
    assert [each["year"] for each in library.entries] == ["1953", "1970", "1998", "2001"]
    hastings = json.loads(run(text, "out.json").read_text("utf-8"))[1]
    assert hastings["author"] == [{"family": "Hastings", "given": "W. K."}]
    assert (hastings["container-title"], hastings["volume"]) == ("Biometrika", "57")
    assert [json.loads(line)["entity"] for line in run(text, "out.jsonl").open()] == [
        0,
        1,
        2,
        0,
        3,
        1,
    ]


@pytest.mark.parametrize("text", ["Smith", "...", "=1+1\n\nЩиц Щ. Дзюдзиця. 1999.\n王小明"])
def test_no_odd_reference_is_dropped_or_becomes_a_formula(run, text):
    lines = [line for line in text.split("\n") if line]
    rows = list(csv.DictReader(run(text, "out.csv").open(encoding="utf-8", newline="")))
    assert [row["text"].removeprefix("'") for row in rows] == lines
    assert not any(cell.startswith("=") for row in rows for cell in row.values())
    library = bibtexparser.parse_file(str(run(text, "out.bib")))
    assert [each["citedas"] for each in library.entries] == lines


def test_the_answer_has_each_citations_fields_and_entity():
    cited = [
        "Lund, U. (2001). Sparse kernel trees for ranking. Annals of Learning, 4, 11-19.",
        "B. Fox. Robust planning. Transactions on Inference, 1994.",
        "U. Lund. Sparse kernel trees for ranking. Annals of Learning 4, pp. 11-19, 2001.",
    ]
    answer = saltus.run("citations", cited).answer
    assert answer.column("year") == ["2001", "1994", "2001"]
    assert answer.column("entity") == ["0", "1", "0"]

"""A preprint and an article stay apart, unless the true entities of training say otherwise."""

import attrs
import numpy as np
import pytest

import saltus


def papers(seed, venues):
    """Forty authors, each with a paper in every venue. An entity is an author's papers."""
    rng = np.random.default_rng(seed)

    def words(count):
        return " ".join("".join(rng.choice(list("aeioubdklmnrst"), 7)) for _ in range(count))

    return [
        {"title": f"{topic} {words(2)}", "authors": name, "venue": venue, "who": name}
        for name, topic in [(words(2).title(), words(4)) for _ in range(40)]
        for venue in venues
    ]


def share_joined(model):
    entity = saltus.run(model, papers(1, ["Nature", "arXiv"])).values["mention"]
    return np.mean(entity[::2] == entity[1::2])


def test_true_entities_that_hold_both_lift_the_veto(tmp_path):
    model = saltus.train("coref", papers(0, ["Nature", "Science", "arXiv"]), truth="who")
    model.save(tmp_path / "model")
    assert share_joined(tmp_path / "model") > 0.9
    with pytest.raises(saltus.InputError, match="vetoes"):
        share_joined(attrs.evolve(model, settings={**model.settings, "parts_versions": "no"}))


def test_the_veto_stands_where_training_did_not_contradict_it():
    model = saltus.train("coref", papers(0, ["Nature", "Science", "Cell"]), truth="who")
    assert share_joined(model) == 0

import json
import math
from pathlib import Path

import numpy as np
import pytest

import saltus
from saltus.racing.racer import Racer, Run, standard_error

EDGES = Path(__file__).parents[2] / "docs/examples/test.edges"


def test_each_score_is_that_of_a_run_with_the_same_seed_and_settings():
    entrants = {"all": {}, "scarcely": {"work": 30, "levels": False}}
    race = saltus.race("graph", EDGES, entrants, seeds=3, seed=4, work=20_000)
    for name, own in entrants.items():
        runs = [saltus.run("graph", EDGES, seed=s, **{"work": 20_000} | own) for s in (4, 5, 6)]
        assert race.scores[name].tolist() == [each.score for each in runs]
        assert race.curves[name][:, -1] == pytest.approx(race.scores[name])
    assert [row["entrant"] for row in race.table] == ["all", "scarcely"]


def test_intervals_are_students_and_differences_are_paired():
    scores = {"b": [0, 10, 20.0], "broken": [99, -math.inf, -math.inf], "a": [1, 11, 21.0]}
    a, b, broken = saltus.Race({k: np.array(v) for k, v in scores.items()}, None, {}).table
    assert (a["entrant"], a["score"], a["score_margin"]) == (
        "a",
        11,
        pytest.approx(24.84, abs=0.01),
    )
    assert (b["behind"], b["behind_margin"]) == (1, 0)
    assert (broken["infeasible"], broken["score"], broken["score_margin"]) == (2, 99, None)


def test_the_command_prints_a_table_and_draws(cli, tmp_path):
    line = "graph race --work 5000 --seeds 2 --try=--no-levels"
    status, out, _ = cli(f"{line} --json --plot {tmp_path}/race.png", EDGES)
    assert status == 0 and {row["entrant"] for row in json.loads(out)} == {
        "as given",
        "--no-levels",
    }
    assert (tmp_path / "race.png").read_bytes().startswith(b"\x89PNG")
    status, _, err = cli(f"{line} --try=--speed", EDGES)
    assert status == 2 and "--try '--speed': No such option" in err


@pytest.mark.parametrize(
    ("entrants", "more", "message"),
    [
        (["plain"], {}, "entrants must give settings by name"),
        ({"a": {}}, {"seeds": "3"}, "seeds must be a whole number"),
        ({"a": {"seed": 1}}, {}, "A race sets 'seed'"),
        ({"a": {"samples": 9}}, {}, "'samples' has no effect"),
    ],
)
def test_a_race_that_makes_no_sense_is_refused(entrants, more, message):
    with pytest.raises(saltus.InputError, match=message):
        saltus.race("graph", EDGES, entrants, **more)


def test_a_notebook_gets_summaries_in_which_text_stays_text():
    race = saltus.race("graph", EDGES, {"<b>": {}}, seeds=1, work=2000)
    assert "&lt;b&gt;" in race._repr_html_()
    result, model = (
        saltus.run("graph", EDGES, work=2000, trace=True),
        saltus.shipped_model("graph"),
    )
    assert (
        f"{result.score:.6g}" in result._repr_html_() and model.proposers[0] in model._repr_html_()
    )
    assert result.plot().axes[0].lines[0].get_ydata()[-1] == pytest.approx(result.gain)
    assert "Kept 0 of 0" in saltus.Discovery("graph", [], (), [])._repr_html_()


def test_a_run_is_made_again_only_if_it_was_given_up_under_a_lower_cap():
    caps = []

    def measure(entrant, instance, seed, cap):
        caps.append(cap)
        return Run(0.0, 1.0, min(cap, 50), finished=cap >= 50)

    racer = Racer(measure, instances=1, first=0)
    finished = [racer.run("a", 0, 0, cap).finished for cap in (20, 10, 20, 60, 90)]
    assert finished == [False, False, False, True, True]
    assert caps == [20, 60]


def test_a_lead_that_differs_only_between_instances_has_no_error():
    racer = Racer(lambda step, at, seed, _: Run(seed**2 + step * at, 1.0, 1), instances=2, first=7)
    leads = racer.leads(3, 1, range(2))
    assert leads.tolist() == [[0, 0], [2, 2]]
    assert standard_error(leads) == 0

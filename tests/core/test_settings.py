"""A setting is heeded or refused, and a domain's own never clash with saltus's."""

from pathlib import Path

import attrs
import numpy as np
import pytest

import saltus
import toys
from saltus.cli.verbs import domain_group
from saltus.discovery.plan import DISCOVERY_SETTINGS
from saltus.parts.setting import RESERVED
from saltus.sampling.plan import SAMPLING_SETTINGS
from saltus.search.settings import SEARCH_SETTINGS

TABLE = np.array([[0.0, 1.0]] * 4)
# These came later than the reserved names.
LATER = ["ban", "draws_only", "levels", "more", "no_levels", "on_better", "seconds", "work"]
LATER += ["effort", "heat", "save_options"]
OF_SAMPLE = ["chains", "draws", "plot", "rungs", "thin", "warmup"]
OF_RACE = ["race_plot", "race_seeds", "race_tries", "seeds", "try"]


def row_with(**fields):
    """The toy domain, with other fields."""
    with toys.installed():
        parts = [e.part for e in saltus.installed() if "row" in (e.domain, e.name)]
    changed = [attrs.evolve(p, **fields) if p.kind == "domain" else p for p in parts]
    return saltus.using(*changed)


OF_WRITING = ("anyway", "replace", "write_anyway", "write_options", "write_replace")


def test_every_keyword_and_flag_of_the_verbs_is_reserved_or_gives_way():
    with toys.installed():
        (domain,) = (each.part for each in saltus.installed() if each.name == "row")
    flags = [p for verb in domain_group(domain).commands.values() for p in verb.params]
    spelt = {p.opts[-1].lstrip("-").replace("-", "_") for p in flags} | {p.name for p in flags}
    keywords = {*SEARCH_SETTINGS, *DISCOVERY_SETTINGS, *SAMPLING_SETTINGS}
    assert (spelt | keywords) - RESERVED == {*LATER, *OF_SAMPLE, *OF_RACE, *OF_WRITING}


@pytest.mark.parametrize("name", [*OF_SAMPLE, "seconds"])
def test_a_domains_setting_for_run_reaches_it_from_sample(name, cli, tmp_path):
    seen = set()

    def build(world, worth, settings):
        seen.add(settings[name])
        return toys.build(world, worth, settings)

    np.savetxt(data := tmp_path / "row.txt", TABLE)
    own = [saltus.Setting(name, "", 0, verbs=["run"])]
    with row_with(settings=own, build=build, weights={"worth": [1.0]}):
        assert saltus.sample("row", TABLE, **{name: 2}).stats["chains"] == 4
        assert cli(f"row sample {data} -o {tmp_path}/o.csv --{name} 3")[0] == 0
    assert seen == {2, 3}


@pytest.mark.parametrize("name", LATER)
def test_a_later_setting_of_the_core_gives_way_to_a_domains_own(name, cli, tmp_path):
    seen = []

    def build(world, worth, settings):
        seen.append(settings[name])
        return toys.build(world, worth, settings)

    np.savetxt(data := tmp_path / "row.txt", TABLE)
    saltus.Model("row", {"worth": np.ones(1)}, ("redraw",)).save(model := tmp_path / "m")
    with row_with(settings=[saltus.Setting(name, "", 0)], build=build):
        assert saltus.run(model, TABLE, samples=7, **{name: 3}).samples == 7
        saltus.discover(model, TABLE, method="paper", **{name: 4})
        flag = name.replace("_", "-")
        assert cli(f"row run {data} --model {model} -o {tmp_path}/o --{flag} 5 --samples 7")[0] == 0
    assert seen == [3, 4, 5]


@pytest.mark.parametrize("name", ["target", "output", "time_limit", "seed_", "two-words"])
def test_a_setting_cannot_take_a_name_that_would_not_reach_the_domain(name):
    with pytest.raises(ValueError, match=name):
        saltus.Setting(name, "")


def test_a_flag_has_the_type_of_its_default():
    found = [saltus.Setting("a", "", each).convert for each in (3, 0.5, False, "x", None)]
    assert found == [int, float, bool, str, str]


@pytest.mark.parametrize(
    ("verb", "given", "message"),
    [
        ("train", {"until": 0.5}, "'until' has no effect on `train`"),
        ("train", {"proposers": [3]}, "proposers must be a list of names"),
        ("train", {"options": ["redraw"]}, "options must be"),
        ("run", {"slots": 2}, "'slots' has no effect on `run`"),
        ("run", {"slot": 2}, "Unknown setting 'slot'"),
        ("run", {"trace": "t.jsonl"}, "True or False"),
        ("run", {"search": "own", "samples": 5}, "does not sample, so 'samples'"),
        ("discover", {"keep_best": False}, "no effect on `discover`"),
    ],
)
def test_a_keyword_that_would_do_nothing_is_refused(verb, given, message):
    own = {"settings": [saltus.Setting("slots", "", 3, verbs=["train"])], "searches": {"own": max}}
    first = "row" if verb == "train" else saltus.Model("row", {"worth": np.ones(1)}, ("redraw",))
    with row_with(**own), pytest.raises(saltus.InputError, match=message):
        getattr(saltus, verb)(first, TABLE, **given)


def test_a_setting_of_the_sampler_takes_over_from_a_models_own_search():
    model = saltus.Model("row", {"worth": np.ones(1)}, ("redraw",), search="own")
    with row_with(searches={"own": lambda world, row: {"pops": 1}}):
        assert saltus.run(model, TABLE, options="none").counts == {"pops": 1}
        assert saltus.run(model, TABLE, samples=7).samples == 7


def test_what_fit_returns_is_the_same_before_and_after_saving(tmp_path):
    fitted = {"top": np.int64(3), "place": Path("a"), "pair": (1, np.float32(0.5))}
    with row_with(fit=lambda data, settings: fitted):
        model = saltus.train("row", TABLE, samples=10)
    model.save(tmp_path / "m")
    plain = {"top": 3, "place": "a", "pair": [1, 0.5]}
    assert model.settings == saltus.Model.load(tmp_path / "m").settings == plain


@pytest.mark.parametrize("fitted", [{"workers": 1}, {"known": {1}}, {"rows": [np.ones(2)]}])
def test_what_a_model_cannot_store_is_named_before_any_learning(fitted):
    with (
        row_with(fit=lambda *_: fitted),
        pytest.raises(saltus.PluginError, match=next(iter(fitted))),
    ):
        saltus.train("row", TABLE)

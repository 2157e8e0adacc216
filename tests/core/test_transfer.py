import pytest

import saltus
import toys
from saltus import Option

GROUPS = toys.domain(group="segment", proposers=["mine", "unite"])
REHOME = Option("make-singleton", "neighbour", "merge-entities", pass_on=True)


@pytest.fixture(autouse=True)
def other_domain():
    roles = {
        "a-rival": ("detach", ["cell"]),
        "mine": ("detach", ["cell"]),
        "unite": ("merge", ["segment", "segment"]),
    }
    parts = [
        saltus.Proposer(name, kinds, toys.redraw, role=role, domain="row")
        for name, (role, kinds) in roles.items()
    ]
    with saltus.using(GROUPS, *parts):
        yield


def test_nested_options_are_rebuilt_by_role_and_the_default_proposer_wins(tmp_path):
    nested = Option(REHOME, "any-one", "make-singleton", termination=0.5, best_prefix=True)
    saltus.save_options(tmp_path / "o.json", [nested], "coref")
    assert saltus.load_options(tmp_path / "o.json", "coref") == [nested]
    inner = Option("mine", "neighbour", "unite", pass_on=True)
    expected = Option(inner, "any-one", "mine", termination=0.5, best_prefix=True)
    assert saltus.load_options(tmp_path / "o.json", "row") == [expected]


def test_what_cannot_be_rebuilt_is_listed_with_the_reason(tmp_path, caplog):
    lost = [
        Option("shatter", "any-two", "merge-entities"),
        Option("split-merge", "any-one", "make-singleton"),
        Option("merge-entities", "biggest-cluster", "make-singleton"),
    ]
    saltus.save_options(tmp_path / "o.json", [REHOME, *lost], "coref")
    assert len(saltus.load_options(tmp_path / "o.json", "row")) == 1
    for reason in ("role split(group)", "'split-merge' has no role", "mapping 'biggest-cluster'"):
        assert reason in caplog.text
    saltus.save_options(tmp_path / "o.json", lost, "coref")
    with pytest.raises(saltus.InputError, match="no option of coref can be rebuilt"):
        saltus.load_options(tmp_path / "o.json", "row")

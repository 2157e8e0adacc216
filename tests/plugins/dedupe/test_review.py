"""Clicks on the report, and the groups that a run with its labels then gives."""

import io
import random
from pathlib import Path

import pytest

from people import people
from review_page import card, download, near_miss, pressed, row
from saltus_coref import dedupe

# What each card shows: who stays in it or joins it, and who is out.
SHOWN = """() => [...document.querySelectorAll("article:has(.off, .joined)")].map((card) =>
  ["tbody tr:not(.near, .off), .joined", ".off, .near:has([aria-pressed=true]):not(.joined)"].map(
    (rows) => [...card.querySelectorAll(rows)].map((r) => r.querySelector("bdi").textContent)))"""


@pytest.fixture
def rerun(folder):
    def run(page, data="customers.csv", **settings):
        settings = {"id": "id"} | settings
        dedupe(data, labels=download(page), output="after.csv", **settings)
        return lambda name: folder.group("after.csv", name)

    return run


def opened(report, *data, **settings):
    page = report(*data or ["customers.csv"], id="id", **settings)
    page.select_option("#filter", "all")
    while page.is_visible("#more"):
        page.click("#more")
    return page


@pytest.mark.parametrize("split_first", [True, False])
def test_a_join_is_with_the_records_that_stay(report, folder, rerun, split_first):
    page = opened(report, threshold=0.99, labels=[("c15", "c56", True)])
    assert folder.group("out.csv", "c15") == {"c15", "c56"}
    clicks = [
        row(page, "c56").get_by_text("Split off"),
        near_miss(page, "c15", "c230").get_by_text("Join"),
    ]
    for each in clicks if split_first else clicks[::-1]:
        each.click()
    group = rerun(page, threshold=0.99)
    assert (group("c15"), group("c56")) == ({"c15", "c230"}, {"c56"})


def test_records_split_off_one_by_one_are_each_alone(report, folder, rerun):
    page = opened(report)
    four = page.locator("article", has=page.locator("header", has_text="4 records")).first
    names = four.locator("tr:not(.near) bdi").all_inner_texts()
    for name in names[:3]:
        row(page, name).get_by_text("Split off").click()
    assert row(page, names[3]).get_by_text("Split off").is_disabled()
    group = rerun(page)
    assert [group(name) for name in names] == [{name} for name in names]


@pytest.mark.parametrize("seed", range(3))
def test_after_any_clicks_the_groups_are_as_the_cards_show(report, folder, rerun, seed):
    page, rng = opened(report, threshold=0.99), random.Random(seed)
    buttons = page.locator("article:nth-child(-n + 30) button:enabled")
    for _ in range(60):
        buttons.nth(rng.randrange(buttons.count())).dispatch_event("click")
    cards, group = page.evaluate(SHOWN), rerun(page, threshold=0.99)
    assert len(cards) > 3
    named = {each[end] for each in folder.rows("downloaded.csv") for end in ("first", "second")}
    for name in folder.entities("out.csv"):
        assert (before := folder.group("out.csv", name)) & named or group(name) == before
    for together, apart in cards:
        assert set(together) <= group(together[0]) and not set(apart) & group(together[0])


def test_two_records_leave_together_and_can_part_again(report, folder, rerun):
    page = opened(report)
    four = page.locator("article", has=page.locator("header", has_text="4 records")).first
    a, b, c, d = four.locator("tr:not(.near) th bdi").all_inner_texts()
    row(page, a).get_by_text("Split off").click()
    row(page, c).get_by_text(f"With {a}").click()
    group = rerun(page)
    assert (group(a), group(b)) == ({a, c}, {b, d})
    row(page, a).get_by_text("Split off").click()
    group = rerun(page)
    assert (group(a), group(c)) == ({a, b, d}, {c})


def test_every_record_of_a_large_entity_is_found_split_off_and_held(report, folder, rerun):
    rows = people([400, *[2] * 60])[0].to_arrow().to_pylist()
    rows = [each | {"id": f"r{at}x"} for at, each in enumerate(rows)]
    page = report(rows, id="id")
    members = max((folder.group("out.csv", each["id"]) for each in rows), key=len)
    page.fill("#search", f"entity {folder.entities('out.csv')[min(members)]}")
    page.click("button:text('Confirm')")
    assert {e[end] for e in folder.rows(download(page)) for end in ("first", "second")} == members
    while page.is_visible("text=Show more records"):
        page.click("text=Show more records")
    names = page.locator("article tr:not(.near) th bdi").all_inner_texts()
    assert set(names) == members
    row(page, names[-1]).scroll_into_view_if_needed()
    bar, confirm = (page.locator(each).bounding_box() for each in ("nav", "button:text('Confirm')"))
    assert bar["height"] <= confirm["y"] < bar["height"] + 50
    page.reload()
    for name in (names[0], names[200]):
        page.fill("#search", name)
        row(page, name).get_by_text("Split off").click()
    group = rerun(page, rows)
    assert group(names[1]) == members - {names[0], names[200]} and len(group(names[200])) == 1


def test_reports_of_the_same_records_share_their_corrections(report, folder, rerun):
    page = opened(report, "people.csv")
    row(page, "p2").get_by_text("Split off").click()
    first = Path("r.html").read_bytes()
    page = opened(report, "people.csv", labels=download(page))
    row(page, "p4").get_by_text("Split off").click()
    Path("r.html").write_bytes(first)
    page.reload()
    assert pressed(page) == ["Split off", "Split off"]
    row(page, "p2").get_by_text("Split off").click()
    page = opened(report, "people.csv", labels="downloaded.csv")
    assert "corrections that this run was not given" in page.inner_text("#notice")
    group = rerun(page, "people.csv")
    assert (group("p1"), group("p3")) == ({"p1", "p2"}, {"p3"})


def test_a_second_click_takes_a_correction_back(report):
    page = opened(report)
    for text in ("Split off", "Join", "Keep apart", "Confirm"):
        button = page.get_by_role("button", name=text).first
        button.click()
        assert button.get_attribute("aria-pressed") == "true"
        button.click()
        assert page.inner_text("#corrections") == "0 labels" and page.is_disabled("#download")


def test_given_labels_are_pressed_and_overruled_ones_are_not(report, folder):
    given = [("p1", "p2", "same"), ("p5", "p6", "same"), ("p1", "p3", "different")]
    page = opened(report, "people.csv", labels=given)
    assert pressed(card(page, "p1")) == ["Confirm", "Keep apart"]
    assert pressed(card(page, "p5")) == ["Confirm"]
    row(page, "p6").get_by_text("Split off").click()
    near_miss(page, "p1", "p3").get_by_text("Join").click()
    assert pressed(card(page, "p5")) == ["Split off"]
    assert pressed(card(page, "p3")) == ["Join"]
    assert "without 2 that newer ones contradict" in page.inner_text("#corrections")
    verdicts = {
        frozenset([e["first"], e["second"]]): e["label"] for e in folder.rows(download(page))
    }
    assert verdicts.pop(frozenset(["p5", "p6"])) == "different" and set(verdicts.values()) == {
        "same"
    }


def test_a_given_label_can_be_withdrawn(report, folder):
    page = opened(report, "people.csv", labels=[("p1", "p3", "different"), ("p1", "p2", "same")])
    near_miss(page, "p1", "p3").get_by_text("Keep apart").click()
    card(page, "p1").get_by_text("Confirm").click()
    assert pressed(page) == [] and folder.rows(download(page)) == []


def test_a_near_miss_is_marked_against_what_most_of_the_entity_has(report):
    rows = [
        {"id": name, "name": "Ada Lovelace", "city": city}
        for name, city in zip("abcd", ["Leeds", "London", "London", "Leeds"], strict=True)
    ]
    page = opened(report, rows, labels=[("a", "b", True), ("b", "c", True), ("a", "d", False)])
    assert near_miss(page, "b", "d").locator("mark").all_inner_texts() == ["Leeds"]


def test_a_button_that_would_break_a_rule_is_off_and_says_why(report, folder):
    rows = [
        e | {"key": "k" * (e["id"] in ("p5", "p6")), "team": t}
        for e, t in zip(folder.rows("people.csv"), ["x", "", "y", "", "", ""], strict=True)
    ]
    page = opened(
        report, rows, same_if="key", must_agree="team", ignore="team", labels=[("p2", "p4", False)]
    )
    assert "--same-if" in row(page, "p6").get_by_text("Split off").get_attribute("title")
    join = near_miss(page, "p2", "p4").get_by_text("Join")
    assert join.is_disabled() and "--must-agree team" in join.get_attribute("title")
    row(page, "p3").get_by_text("Split off").click()
    assert join.is_enabled()


@pytest.mark.parametrize("settings", [{"id": "id"}, {}])
def test_a_labels_file_is_loaded_and_comes_back_whole(report, folder, settings):
    page = report("people.csv", **settings)
    a, b, c, d = ("p1", "p2", "p3", "p4") if settings else "1234"
    text = (
        f'\ufeffLabel;first;second\r\nno;{a};"{b}"\r\n\r\nSame;{c};{d}\r\nunsure;{a};"far;away"\r\n'
    )
    page.set_input_files("#file", folder.write("mine.csv", text))
    page.wait_for_selector("#notice")
    assert "Loaded 3 labels. 1 of them" in page.inner_text("#notice")
    assert sorted(pressed(page)) == ["Confirm", "Split off"]
    assert [e["label"] for e in folder.rows(download(page))] == ["different", "same", "unsure"]
    page.set_input_files("#file", folder.write("bad.csv", "first,second,label\n1,2,same\n3,4,hm\n"))
    page.get_by_text("Nothing was loaded").wait_for()
    assert "line 3" in page.inner_text("#notice") and page.inner_text("#corrections") == "3 labels"


def test_the_next_report_lists_the_changes_and_has_what_was_not_downloaded(report, folder):
    page = opened(report, "people.csv")
    row(page, "p2").get_by_text("Split off").click()
    labels = download(page)
    card(page, "p3").get_by_text("Confirm").click()
    page = opened(report, "people.csv", labels=labels)
    assert "1 split" in page.inner_text("#changes") and "p2" in page.inner_text("#changes")
    assert sorted(pressed(page)) == ["Confirm", "Keep apart", "Keep apart"]
    page.select_option("#filter", "changed")
    assert page.locator("article .change").all_inner_texts() == ["split", "split"]
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("#clear")
    assert page.inner_text("#corrections") == "1 label"


def test_keys_step_confirm_split_and_download(report, folder):
    page = report("people.csv", id="id")
    page.select_option("#filter", "duplicates")
    first, second = (
        set(e.locator("tr:not(.near) bdi").all_inner_texts()) for e in page.locator("article").all()
    )
    page.click("h1")
    with page.expect_download() as event:
        for key in "ncnsd":
            page.keyboard.press(key)
    event.value.save_as("keys.csv")
    labels = [({e["first"], e["second"]}, e["label"]) for e in folder.rows("keys.csv")]
    assert labels == [(first, "same"), (second, "different")]
    page.keyboard.type("/cs")
    assert page.input_value("#search") == "cs" and page.inner_text("#corrections") == "2 labels"


def test_answers_to_questions_stay_marked_as_such(report, folder, cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    cli("coref label customers.csv --id id --labels l.csv")
    page = report("customers.csv", id="id", labels="l.csv")
    card(page, "c15").get_by_text("Confirm").click()
    first, *others = (each["asked"] for each in folder.rows(download(page)))
    assert first == "yes" and set(others) == {""}

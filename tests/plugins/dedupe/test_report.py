"""The report, in a real browser."""

from collections import Counter
from pathlib import Path

import pytest

from review_page import download, row
from saltus_coref import dedupe
from saltus_coref.deduplication.report import content

MARKUP = "</script><img src=x onerror=document.title=1><!-- &amp; $script \"'"


def test_entities_come_least_certain_first_under_the_charts(report, folder):
    page = report("customers.csv", id="id")
    page.select_option("#filter", "all")
    while page.is_visible("#more"):
        page.click("#more")
    least = {}
    for each in folder.rows("out.csv"):
        least[each["entity"]] = min(float(each["confidence"]), least.get(each["entity"], 1))
    shown = [least[text.split()[1]] for text in page.locator("article h2").all_inner_texts()]
    assert shown == sorted(least.values()) and shown[0] < shown[-1]
    sizes = page.locator("#sizes .bar").all_inner_texts()
    assert sum(map(int, sizes)) == len(least)
    assert page.locator("#weights .bar").count() == 2 * 5


def test_search_finds_any_record_and_differences_are_marked(report):
    page = report("people.csv", id="id")
    page.fill("#search", "GRÂCE arling")
    assert page.locator("article mark").all_inner_texts() == ["Hopper", "Hoper"]
    page.fill("#search", "liskov")
    assert page.locator("article h2").all_inner_texts() == ["Entity 3"]
    page.fill("#search", "entity 2")
    assert "Dijkstra" in page.inner_text("article")


def test_markup_stays_text_and_odd_ids_survive_the_download(report, folder):
    rows = [
        {"id": f"{each['id']},{MARKUP}", f"<b>{MARKUP}": each["name"], "city": each["city"]}
        | {"phone": each["phone"], "note": MARKUP * (at < 2), "list": f"<i>{each['list']}"}
        for at, each in enumerate(folder.rows("people.csv"))
    ]
    name = folder.save("<u>people.csv", rows)
    page = report(name, id="id", source="list")
    assert page.title() == "Duplicates in <u>people.csv"
    assert page.locator("img, b, u, td i, th i").count() == 0
    assert page.get_by_text(MARKUP, exact=True).count() >= 2
    row(page, rows[1]["id"]).get_by_text("Split off").click()
    entity = dedupe(name, id="id", source="list", labels=download(page)).column("entity")
    assert entity[0] != entity[1]


def test_a_large_result_is_cut_and_the_page_says_so(report, folder, monkeypatch):
    monkeypatch.setattr(content, "BUDGET", 20_000)
    monkeypatch.setitem(content.LIMITS, "records", 2)
    monkeypatch.setitem(content.LIMITS, "columns", 3)
    page = report("customers.csv", id="id")
    page.select_option("#filter", "all")
    shown = int(page.inner_text("#count").split()[0])
    sizes = Counter(folder.entities("out.csv").values())
    left = sum(size <= 2 for size in sizes.values()) - shown
    assert f"the {shown} least certain entities. The other {left}," in page.inner_text("#omissions")
    assert "2 compared columns, city, phone." in page.inner_text("#omissions")
    assert "Entities of over 2 records are left out" in page.inner_text("#omissions")
    assert Path("r.html").stat().st_size < 70_000


def test_a_report_of_no_records_opens(report, folder):
    page = report(folder.write("none.csv", "name,city\n"))
    assert page.inner_text("#totals").startswith("0 records, 0 entities")


def test_every_doubtful_entity_has_a_card_at_first_sight(report, folder):
    page = report("customers.csv", id="id", threshold=0.99)
    while page.is_visible("#more"):
        page.click("#more")
    doubtful = {
        each["entity"] for each in folder.rows("out.csv") if float(each["confidence"]) < 0.9
    }
    shown = {text.split()[1] for text in page.locator("article h2").all_inner_texts()}
    assert len(doubtful) > 10 and doubtful <= shown


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("373-6600", "a"),
        ("5550142", "b"),
        ("(703) 555-0142", "b"),
        ("o\u2019brien", "a"),
        ("d'arcy", "b"),
        ("Lukasz", "c"),
        ("łukasz", "c"),
        ("grosse", "c"),
        ("Soren", "d"),
        ("weiß", "d"),
    ],
)
def test_search_sees_through_punctuation_and_spelling_of_letters(report, typed, found):
    rows = [["a", "Ann O'Brien", "3736600"], ["b", "Bo D\u2019Arcy", "703 555 0142"]]
    rows += [["c", "Łukasz Große", "1"], ["d", "Søren WEISS", "2"]]
    page = report([dict(zip(("id", "name", "phone"), each, strict=True)) for each in rows], id="id")
    page.fill("#search", typed)
    assert page.locator("article tr:not(.near) bdi").all_inner_texts() == [found]


def test_the_closest_match_is_listed_first(report):
    rows = [
        {"id": "a", "name": "Ann Lee", "street": "121 Mill Lane", "phone": "07700 900444"},
        {"id": "b", "name": "Bo Chen", "street": "4 Elm Road", "phone": "07700 9001215"},
        {"id": "c", "name": "Cy Diaz", "street": "9 Oak Way", "phone": "07700 900121"},
    ]
    page = report(rows, id="id", labels=[("a", "b", False), ("b", "c", False), ("a", "c", False)])
    page.fill("#search", "07700 900 121")
    assert page.locator("article tr:not(.near) bdi").all_inner_texts() == ["c", "b", "a"]


def test_escape_leaves_the_search_and_keeps_its_results(report):
    page = report("people.csv", id="id")
    page.keyboard.type("/grace")
    for key in ("Escape", "n", "c"):
        page.keyboard.press(key)
    assert page.input_value("#search") == "grace" and page.inner_text("#corrections") == "1 label"


def test_a_search_starts_at_its_first_result(report):
    page = report("customers.csv", id="id")
    page.evaluate("scrollTo(0, 4000)")
    page.fill("#search", "road")
    bar, first = (page.locator(each).first.bounding_box() for each in ("nav", "article"))
    assert bar["y"] + bar["height"] <= first["y"] < 400


@pytest.mark.parametrize("width", [1280, 400])
def test_a_wide_card_shows_every_cell_whole_and_names_what_it_leaves_out(report, folder, width):
    title = "A long title " * 40
    rows = [
        each | {f"note {at}": f"{each['city']}-remark-{at}" for at in range(12)} | {"title": title}
        for each in folder.rows("people.csv")
    ]
    page = report(rows, id="id", ignore="list")
    page.set_viewport_size({"width": width, "height": 720})
    page.reload()
    assert "list (--ignore)" in page.inner_text("#omissions")
    own = row(page, "p1")
    button = own.get_by_text("Split off").bounding_box()
    for cell in own.locator("td div").all():
        box = cell.bounding_box()
        assert box["x"] + box["width"] <= page.viewport_size["width"]
        assert box["y"] >= button["y"] + button["height"] or box["x"] + box["width"] <= button["x"]
        assert cell.evaluate("e => e.scrollHeight <= e.clientHeight + 1")
    long = own.get_by_text("A long title")
    assert long.inner_text().endswith("…") and long.bounding_box()["width"] > 200


def test_the_focus_never_hides_under_the_bar(report):
    page = report("customers.csv", id="id")
    for key in ["n"] * 12 + ["Shift+Tab"] * 12 + ["p", "p", "k", "k", "k"]:
        page.keyboard.press(key)
        bar, focus = (page.locator(each).bounding_box() for each in ("nav", ":focus"))
        assert bar["y"] + bar["height"] <= focus["y"] < page.viewport_size["height"]

"""The report, in a real browser."""

import shutil
from pathlib import Path

import pytest

from saltus_coref import dedupe
from saltus_coref.deduplication.report import content

QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
MARKUP = "</script><img src=x onerror=document.title=1><!-- &amp; $script \"'"


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api", reason="needs playwright, of the extra 'dev'")
    found = [*filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))]
    if not found:
        pytest.skip("needs Chromium on the PATH, which .ci/run installs")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found[0], args=QUIET)


@pytest.fixture
def report(browser, folder):
    """Run dedupe and open its report. It may raise no error and fetch nothing."""
    page, trouble = browser.new_page(), []
    page.set_default_timeout(20_000)
    page.on("pageerror", trouble.append)
    page.on("console", trouble.append)
    page.on("request", lambda each: each.url.endswith("/r.html") or trouble.append(each.url))

    def show(data, **settings):
        dedupe(data, report="r.html", output="out.csv", **settings)
        page.goto(Path("r.html").absolute().as_uri())
        return page

    yield show
    page.close()
    assert trouble == []


def row(page, name):
    return page.locator("article tr:not(.near)", has=page.get_by_text(name, exact=True))


def card(page, name):
    named = page.locator("tr:not(.near) th").get_by_text(name, exact=True)
    return page.locator("article", has=named)


def download(page):
    with page.expect_download() as event:
        page.click("#download")
    event.value.save_as("downloaded.csv")
    return "downloaded.csv"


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


@pytest.mark.parametrize("settings", [{"id": "id"}, {}])
def test_corrections_download_as_labels_that_dedupe_honours(report, folder, settings):
    page = report("customers.csv", **settings)
    assert page.is_disabled("#download")
    near = page.locator("article", has=page.locator(".near")).first
    near.get_by_text("Join").first.click()
    others = page.locator("article", has_not=page.locator(".near"))
    others.filter(has_text="3 records").first.get_by_text("Split off").last.click()
    others.filter(has_text="2 records").first.get_by_text("Confirm").click()
    page.select_option("#filter", "corrected")
    assert page.locator("tr.off").count() == 1 and page.inner_text("#corrections") == "4 labels"

    labels, before = folder.rows(download(page)), folder.entities("out.csv")
    dedupe("customers.csv", labels="downloaded.csv", output="out.csv", **settings)
    after = folder.entities("out.csv")
    pairs = [
        ["c" + each[side].lstrip("c").split("#")[0] for side in ("first", "second")]
        for each in labels
    ]
    assert [before[a] == before[b] for a, b in pairs] == [False, True, True, True]
    assert [after[a] == after[b] for a, b in pairs] == [True, False, False, True]


def test_the_download_has_the_earlier_labels_less_those_overruled(report, folder):
    given = [("p1", "p2", "same"), ("p5", "p6", "same"), ("p1", "p3", "different")]
    page = report("people.csv", id="id", labels=given)
    card(page, "p3").get_by_text("Confirm").click()
    card(page, "p3").get_by_text("Confirm").click()
    row(page, "p6").get_by_text("Split off").click()
    assert row(page, "p5").get_by_text("Split off").is_disabled()
    assert page.inner_text("#corrections") == "3 labels, without 1 that newer ones contradict"
    labels = [tuple(each.values())[:3] for each in folder.rows(download(page))]
    assert labels == [given[0], given[2], ("p5", "p6", "different")]


def test_a_large_result_is_cut_and_the_page_says_so(report, folder, monkeypatch):
    monkeypatch.setattr(content, "BUDGET", 20_000)
    monkeypatch.setitem(content.LIMITS, "records", 2)
    monkeypatch.setitem(content.LIMITS, "columns", 3)
    page = report("customers.csv", id="id")
    page.select_option("#filter", "all")
    shown = int(page.inner_text("#count").split()[0])
    left = len(set(folder.entities("out.csv").values())) - shown
    assert f"the {shown} least certain entities. The other {left}," in page.inner_text("#omissions")
    assert "2 compared columns" in page.inner_text("#omissions")
    assert "Left out: 1 more record" in page.inner_text("#entities")
    assert Path("r.html").stat().st_size < 45_000


def test_a_report_of_no_records_opens(report, folder):
    page = report(folder.write("none.csv", "name,city\n"))
    assert page.inner_text("#totals").startswith("0 records, 0 entities")

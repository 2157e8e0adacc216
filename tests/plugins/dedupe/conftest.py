import csv
import shutil
from pathlib import Path

import pytest

from saltus_coref import dedupe

EXAMPLES = Path(__file__).parents[3] / "docs" / "examples"
QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
PEOPLE = """\
id,name,city,phone,list
p1,Ada Lovelace,London,020 7946 0011,crm
p2,Ada Lovelace,London,020 7946 0011,shop
p3,Grace Hopper,Arlington,703 555 0142,crm
p4,Grace Hoper,Arlington,703 555 0142,crm
p5,Edsger Dijkstra,Nuenen,040 555 7788,shop
p6,Barbara Liskov,Cambridge,617 555 0199,shop
"""


class Folder:
    """The current folder. Files are written and read without the code under test."""

    def write(self, name, text):
        Path(name).write_text(text, "utf-8", newline="")
        return name

    def rows(self, name):
        with Path(name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def save(self, name, rows):
        with Path(name).open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        return name

    def entities(self, name):
        return {row["id"]: row["entity"] for row in self.rows(name)}

    def group(self, name, member):
        entities = self.entities(name)
        return {each for each, entity in entities.items() if entity == entities[member]}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """With people.csv, customers.csv and new-customers.csv."""
    monkeypatch.chdir(tmp_path)
    for name in ("customers.csv", "new-customers.csv"):
        shutil.copy(EXAMPLES / name, name)
    (result := Folder()).write("people.csv", PEOPLE)
    return result


@pytest.fixture
def records(folder):
    """Read files or dictionaries as a run would."""
    from saltus_coref.deduplication.inputs.records import read_records
    from saltus_coref.deduplication.settings import Settings

    return lambda data="people.csv", **settings: read_records(data, Settings(**settings))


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

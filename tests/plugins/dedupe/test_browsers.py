"""Downloads and kept corrections, which browsers handle differently for a local file."""

import shutil
import socket
import time
from pathlib import Path

import pytest

from review_page import download
from saltus_coref import dedupe


class Chromium:
    def __init__(self, page):
        self.page, self.open, self.reload = page, page.goto, page.reload

    def click(self, xpath):
        self.page.click(f"xpath={xpath}")

    def count(self, selector):
        return self.page.locator(selector).count()

    def download(self):
        return download(self.page)


class Firefox:
    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads
        self.open, self.reload = driver.navigate, driver.refresh

    def click(self, xpath):
        self.driver.find_element("xpath", xpath).click()

    def count(self, selector):
        return len(self.driver.find_elements("css selector", selector))

    def download(self):
        self.click("//*[@id='download']")
        file = self.downloads / "labels.csv"
        for _ in range(400):
            if file.exists() and file.stat().st_size:
                return shutil.move(file, "downloaded.csv")
            time.sleep(0.05)
        raise AssertionError("nothing was downloaded")


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    api = pytest.importorskip("marionette_driver.marionette", reason="needs the extra 'dev'")
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        pytest.skip("needs Firefox on the PATH, which .ci/run installs")
    place = tmp_path_factory.mktemp("firefox")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    prefs = {"browser.download.folderList": 2, "browser.download.dir": str(place)}
    prefs["browser.download.alwaysOpenPanel"] = False
    driver = api.Marionette(
        bin=program, port=port, headless=True, prefs=prefs, gecko_log=str(place / "log")
    )
    driver.start_session()
    yield Firefox(driver, place)
    driver.cleanup()


@pytest.fixture(params=["chromium", "firefox"])
def window(request):
    if request.param == "firefox":
        yield request.getfixturevalue("firefox")
    else:
        with request.getfixturevalue("browser").new_context() as context:
            yield Chromium(context.new_page())


def split_off(name):
    return f"//tr[not(contains(@class, 'near'))][th/bdi='{name}']//button[.='Split off']"


def test_a_download_is_honoured_whatever_the_ids(window, folder):
    names = ["Zoë, 1", "=2+2", "p3", "p4", "p5", "p6"]
    rows = [e | {"id": name} for e, name in zip(folder.rows("people.csv"), names, strict=True)]
    dedupe(rows, id="id", report="r.html")
    window.open(Path("r.html").absolute().as_uri())
    window.click(split_off("=2+2"))
    labels = window.download()
    assert folder.rows(labels)[0]["second"] == "'=2+2"
    assert [e["entity"] for e in dedupe(rows, id="id", labels=labels)] == [0, 1, 2, 2, 3, 4]


def test_corrections_outlast_a_reload_and_are_in_the_next_download(window, folder):
    dedupe("people.csv", id="id", report="r.html")
    window.open(Path("r.html").absolute().as_uri())
    window.click(split_off("p2"))
    window.download()
    window.reload()
    assert window.count("tr.off") == 1
    window.click(split_off("p4"))
    window.reload()
    found = dedupe("people.csv", id="id", labels=window.download())
    assert found.column("entity") == list("012345")


def test_a_run_with_an_older_download_keeps_the_newer_corrections(window, folder):
    dedupe("people.csv", id="id", report="r.html")
    window.open(Path("r.html").absolute().as_uri())
    window.click(split_off("p2"))
    older = shutil.move(window.download(), "older.csv")
    window.click(split_off("p4"))
    window.download()
    dedupe("people.csv", id="id", labels=older, report="r.html")
    window.reload()
    assert window.count("#notice:not([hidden])") == 1
    found = dedupe("people.csv", id="id", labels=window.download())
    assert found.column("entity") == list("012345")

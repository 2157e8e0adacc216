"""Finds things on the page of `dedupe --report`, through Playwright."""


def row(page, name):
    return page.locator("article tr:not(.near)", has=page.get_by_text(name, exact=True))


def card(page, name):
    named = page.locator("tr:not(.near) th").get_by_text(name, exact=True)
    return page.locator("article", has=named)


def near_miss(page, of, name):
    return card(page, of).locator("tr.near", has=page.get_by_text(name, exact=True))


def pressed(place):
    return place.locator("[aria-pressed=true]").all_inner_texts()


def download(page):
    with page.expect_download() as event:
        page.click("#download")
    event.value.save_as("downloaded.csv")
    return "downloaded.csv"

"""Renders items in the styles of the Citation Style Language project, with pandoc's processor."""

import hashlib
import html
import json
import re
import subprocess
import tempfile
from pathlib import Path

from items import Item

STYLES = Path("/usr/share/citation-style-language/styles")  # of Debian's package
HELD_OUT = 20  # styles for development, and as many for the test


def styles() -> dict[str, list[Path]]:
    """Return the styles that print a bibliography, by split, in the order of their names' hashes.

    Those held out are in English.
    """
    paths = sorted(STYLES.glob("*.csl"), key=lambda p: hashlib.sha256(p.name.encode()).digest())
    texts = {path: text for path in paths if "<bibliography" in (text := path.read_text("utf-8"))}
    english = [
        path for path, text in texts.items() if not re.search('default-locale="(?!en)', text)
    ]
    test, dev = english[:HELD_OUT], english[HELD_OUT : 2 * HELD_OUT]
    # One style prints BibTeX, which is no reference. The next in line takes its place.
    test = [english[2 * HELD_OUT] if path.stem == "bibtex" else path for path in test]
    rest = [path for path in texts if path not in test + dev and path.stem != "bibtex"]
    return {"test": test, "dev": dev, "train": rest}


def journals() -> list[str]:
    """Return the names of the journals that have a style, in full and abbreviated."""
    texts = (path.read_text("utf-8") for path in sorted(STYLES.glob("dependent/*.csl")))
    names = (name for text in texts for name in re.findall("<title(?:-short)?>([^<(]+)<", text))
    return [html.unescape(name) for name in names]


def language_of(style: Path) -> str:
    found = re.search('default-locale="([a-z]+)', style.read_text("utf-8"))
    return found[1] if found else "en"


def render(style: Path, items: list[Item]) -> list[tuple[Item, str]]:
    """Return each item with its text, in the style's order. A style that fails gives none."""
    with tempfile.TemporaryDirectory() as folder:
        (listed := Path(folder, "items.json")).write_text(json.dumps(items), "utf-8")
        command = ["pandoc", "--citeproc", f"--csl={style}", f"--bibliography={listed}"]
        page = subprocess.run(
            [*command, "--wrap=none", "--from=markdown", "--to=html"],
            input="---\nnocite: '@*'\n---\n",
            capture_output=True,
            encoding="utf-8",
        ).stdout
    pieces = re.split(r'<div id="ref-(\d+)"[^>]*>', page)[1:]
    texts = (re.sub("<[^>]*>", "", re.sub("</?div[^>]*>", " ", each)) for each in pieces[1::2])
    named = {each["id"]: each for each in items}
    return [
        (named[number], " ".join(html.unescape(text).split()))
        for number, text in zip(pieces[::2], texts, strict=True)
    ]

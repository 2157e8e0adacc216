"""The share of references whose fields are all read right, in styles that the model never saw.

Usage: python benchmarks/unseen_styles.py [dev|test] [SALTUS]
It needs pandoc and Debian's citation-style-language-styles. SALTUS is the command to measure.
A field counts if the style prints it. Case and punctuation do not count, and an author is right if
the family names that the style shows are.
"""

import json
import re
import subprocess
import sys
import tempfile
import unicodedata
from collections import Counter
from pathlib import Path
from typing import Any

from common import SHARED, print_header, print_row, sized

sys.path.append(str(Path(__file__).resolve().parents[1] / "plugins/citations/training"))
from items import Inventor, pools
from marking import mark
from styles import render, styles

PER_STYLE = sized(100, 4)
FIELDS = ("author", "title", "year", "container", "volume", "pages")
Item = dict[str, Any]


def plain(text: object) -> str:
    text = unicodedata.normalize("NFKD", str(text or "").replace("&", "and")).casefold()
    return re.sub(r"[\W_]", "", text)


def family(person: Item) -> str:
    name = person.get("family") or person.get("literal", "")
    return plain(re.sub(r"(?i)^((van|de|von|der) )+", "", name))


def wanted(item: Item, text: str) -> dict[str, Any]:
    """Return the fields that the text shows. A dash shows all the authors."""
    tokens, labels, printed, names = mark(item, text)
    is_dash = (
        "author" in labels and not names["author"] and not plain(tokens[labels.index("author")])
    )
    shown = item.get("author", [])[: None if is_dash else names["author"]]
    container = printed.get("container-title") or printed.get("container-title-short")
    is_preprint = "arXiv:" in item.get("container-title", "")
    return {
        "author": [family(each) for each in shown],
        "title": plain(printed.get("title")),
        "year": printed.get("issued", ""),
        "container": "" if is_preprint else plain(container),
        "volume": item["volume"] if "volume" in printed else "",
        "pages": plain(printed.get("page")),
    }


def read(entry: Item) -> dict[str, Any]:
    return {
        "author": [family(each) for each in entry.get("author", [])],
        "title": plain(entry.get("title")),
        "year": str(entry.get("issued", {}).get("date-parts", [[""]])[0][0]),
        "container": plain(entry.get("container-title")),
        "volume": str(entry.get("volume", "")),
        "pages": plain(entry.get("page")),
    }


def bibliographies(split: str) -> dict[str, list[tuple[Item, str]]]:
    inventor = Inventor(pools(SHARED / "data", split), 1)
    chosen = styles()[split][: sized(None, 1)]
    return {each.stem: render(each, inventor.bibliography(PER_STYLE)) for each in chosen}


def entries(texts: list[str], command: str) -> list[Item]:
    """Return each text's entry. A list's number may have been taken off the text."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.txt").write_text("\n".join(texts) + "\n", "utf-8")
        run = [command, "citations", "run", "in.txt", "--layout", "lines", "--time-limit", "60"]
        done = subprocess.run([*run, "-o", "out.json"], cwd=folder, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)
        found = json.loads(Path(folder, "out.json").read_text("utf-8"))
    cited = [(plain(t), e) for e in found for t in e["custom"]["citedas"].split(" | ")]
    return [next((e for t, e in cited if plain(text).endswith(t)), {}) for text in texts]


def main(split: str = "test", command: str = "saltus") -> None:
    print_header("Style", "References", "All right", *FIELDS)
    total = Counter[str]()
    for name, printed in bibliographies(split).items():
        counts = Counter[str](all=0, references=len(printed))
        found = entries([text for _, text in printed], command)
        for (item, text), entry in zip(printed, found, strict=True):
            truth, given = wanted(item, text), read(entry)
            counts.update(field for field in FIELDS if truth[field] == given[field])
            counts["all"] += truth == given
        total.update(counts)
        show(name, counts)
    show("all", total)


def show(name: str, counts: Counter[str]) -> None:
    shares = (f"{counts[each] / counts['references']:.3f}" for each in ("all", *FIELDS))
    print_row(name, counts["references"], *shares)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Rebuilds the model that ships with the citations plugin.

    python plugins/citations/training/build_model.py SHARED [OUTPUT]

It needs pandoc and Debian's citation-style-language-styles. The tagger learns from AnyStyle's
labelled references, and from invented ones that are rendered in many styles.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import attrs
import numpy as np
from items import Inventor, Item, pools
from marking import mark
from styles import render, styles

import saltus
import saltus_citations

TARGET = Path(saltus_citations.__file__).with_name("references.saltus")
STYLE_COUNT, PER_STYLE = 900, 24
COMMON = (
    "apa apa-6th-edition ieee vancouver nature chicago-author-date chicago-note-bibliography "
    "modern-language-association harvard-cite-them-right american-physics-society "
    "american-chemical-society association-for-computing-machinery national-library-of-medicine "
    "springer-lecture-notes-in-computer-science american-medical-association elsevier-harvard "
    "institute-of-physics-numeric modern-humanities-research-association"
)
COMMON_TIMES, REAL_TIMES = 8, 3  # how often the common styles and the real references count
PROBES = 6  # items that tell whether two styles print alike
TAGGER = ("citations.token", "citations.transition")
KEPT = (150_000, 30_000)  # features of tokens and of gaps
STEP = 2**-7  # the weights are rounded to this, so that they pack well
_TYPED = str.maketrans("\u2013\u2011\u201c\u201d\u2018\u2019", "--\"\"''")


def _look(printed: list[tuple[Item, str]]) -> frozenset[str]:
    return frozenset(re.sub(r"^\W*\d+\W+", "", t) for item, t in printed if item.get("probe"))


def rendered(data: Path) -> list[tuple[Item, str]]:
    """Leave out any style that prints just as one that is held out does."""
    inventor, split = Inventor(pools(data, "train"), 0), styles()
    probes = [each | {"probe": True} for each in inventor.bibliography(PROBES)]
    held_out = {_look(render(each, probes)) for each in split["dev"] + split["test"]}
    common = [each for each in split["train"] if each.stem in COMMON.split()]
    jobs = [
        (style, probes + inventor.bibliography(PER_STYLE * times, PROBES))
        for chosen, times in ((split["train"][:STYLE_COUNT], 1), (common, COMMON_TIMES))
        for style in chosen
    ]
    lists = saltus.in_parallel(lambda job: render(*job), jobs, 2)
    kept = [each for each in lists if _look(each) not in held_out]
    print(f"{len(kept)} of {len(jobs)} bibliographies are kept.")
    return [(item, text) for each in kept for item, text in each if not item.get("probe")]


def labelled(printed: list[tuple[Item, str]], data: Path) -> Iterator[dict[str, Any]]:
    """People type plain quotes and dashes, and a list's numbers are mostly taken off first."""
    rng = np.random.default_rng(0)
    for item, text in printed:
        tokens, labels, found, _ = mark(
            item, text.translate(_TYPED) if rng.random() < 0.4 else text
        )
        skip = int(labels[:1] == ["citation-number"] and rng.random() < 0.7)
        if len(found) > 1 and labels.count("note") < 0.5 * len(labels):
            yield {"tokens": tokens[skip:], "labels": labels[skip:]}
    lines = (data / "references/anystyle/tokens.jsonl").read_text("utf-8").splitlines()
    for record in map(json.loads, lines * REAL_TIMES):
        yield {"tokens": record["tokens"], "labels": record["labels"]}


def pruned(model: saltus.Model) -> saltus.Model:
    """Keep the features that weigh most."""
    weights, settings = dict(model.weights), dict(model.settings)
    for template, kind, most in zip(TAGGER, ("token", "gap"), KEPT, strict=True):
        known = settings[name := f"segmentation.{kind}_features"]
        first = len(settings["segmentation.labels"]) ** 2 * (kind == "gap")
        rows = weights[template][first:].reshape(len(known), -1)
        kept = np.sort(np.argsort(-np.ptp(rows, axis=1), kind="stable")[:most])
        whole = np.r_[weights[template][:first], rows[kept].ravel()]
        settings[name], weights[template] = known[kept], np.round(whole / STEP) * STEP + 0.0
    return attrs.evolve(model, weights=weights, settings=settings)


def main(shared: Path, target: Path = TARGET) -> None:
    records = list(labelled(rendered(shared / "data"), shared / "data"))
    pruned(saltus.train("citations", records)).save(target)
    print(f"Wrote {target.name}, {target.stat().st_size:,} bytes, from {len(records):,} strings.")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))

"""Rebuilds the model that ships with the citations plugin.

    python plugins/citations/training/build_model.py SHARED [OUTPUT]

It needs pandoc and Debian's citation-style-language-styles. The tagger learns from the labelled
references of AnyStyle and GROBID, and from invented ones that are rendered in many styles.
"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import attrs
import numpy as np
from corpora import anystyle, grobid
from items import Inventor, Item, pools
from languages import LANGUAGES, Translator
from marking import Labelled, mark
from styles import journals, language_of, render, styles
from variation import Run, Varier, runs_of

import saltus
import saltus_citations
from saltus_citations.pieces import Cut, cut

TARGET = Path(saltus_citations.__file__).with_name("references.saltus")
STYLE_COUNT, PER_STYLE = 900, 24
COMMON = (
    "apa apa-6th-edition ieee vancouver nature chicago-author-date chicago-note-bibliography "
    "modern-language-association harvard-cite-them-right american-physics-society "
    "american-chemical-society association-for-computing-machinery national-library-of-medicine "
    "springer-lecture-notes-in-computer-science american-medical-association elsevier-harvard "
    "institute-of-physics-numeric modern-humanities-research-association "
    "china-national-standard-gb-t-7714-2015-numeric chinese-gb7714-2005-numeric sist02 "
    "china-national-standard-gb-t-7714-2015-author-date gost-r-7-0-5-2008-numeric din-1505-2 "
    "associacao-brasileira-de-normas-tecnicas iso690-author-date-fr iso690-author-date-es"
)
COMMON_TIMES = 8  # how often the common styles count
# How often each real reference counts as it is, and how often with other fields put into it.
ANYSTYLE_TIMES, GROBID_TIMES = (2, 2), (4, 5)
JOURNALS = 2000  # of the styles' journals, which are put in too
SAMPLES = 800_000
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
    translators = {code: Translator(code, 0) for code in LANGUAGES}

    def items(style: Path, count: int) -> list[Item]:
        """A style of another language cites mostly works in that language."""
        own, invented = translators.get(language_of(style)), inventor.bibliography(count, PROBES)
        if own is None:
            return invented
        return [own.translated(e) if at % 3 else own.romanised(e) for at, e in enumerate(invented)]

    jobs = [
        (style, probes + items(style, PER_STYLE * times))
        for chosen, times in ((split["train"][:STYLE_COUNT], 1), (common, COMMON_TIMES))
        for style in chosen
    ]
    lists = saltus.in_parallel(lambda job: render(*job), jobs, os.cpu_count() or 1)
    kept = [each for each in lists if _look(each) not in held_out]
    print(f"{len(kept)} of {len(jobs)} bibliographies are kept.")
    return [(item, text) for each in kept for item, text in each if not item.get("probe")]


def _runs(reference: Labelled) -> list[Run]:
    return runs_of(Cut([], reference.pieces).words(), reference.labels)


def _marked(printed: list[tuple[Item, str]], rng: np.random.Generator) -> Iterator[Labelled]:
    """People type plain quotes and dashes, and a list's numbers are mostly taken off first."""
    for item, text in printed:
        pieces, labels, found, _ = mark(
            item, text.translate(_TYPED) if rng.random() < 0.4 else text
        )
        skip = int(labels[:1] == ["citation-number"] and rng.random() < 0.7)
        if len(found) > 1 and labels.count("note") < 0.4 * len(labels):
            yield Labelled(pieces[skip:], labels[skip:])


def _real(data: Path) -> list[tuple[list[list[Run]], tuple[int, int]]]:
    """The corpora overlap, so leave out every reference on which the model is measured."""

    def plain(reference: Labelled) -> str:
        return re.sub(r"[\W_]", "", "".join(reference.pieces)).casefold()

    held_out = set(map(plain, grobid(data / "references/grobid/dev.jsonl.gz")))
    corpora = (
        (anystyle(data / "references/anystyle/tokens.jsonl"), ANYSTYLE_TIMES),
        (grobid(data / "references/grobid/train.jsonl.gz"), GROBID_TIMES),
    )
    return [([_runs(e) for e in own if plain(e) not in held_out], times) for own, times in corpora]


def labelled(printed: list[tuple[Item, str]], data: Path) -> Iterator[dict[str, Any]]:
    rng, real = np.random.default_rng(0), _real(data)
    named = [("journal", cut(each.split()).words()) for each in rng.choice(journals(), JOURNALS)]
    varier = Varier([*(run for own, _ in real for runs in own for run in runs), *named], 0)
    invented = list(map(_runs, _marked(printed, rng)))
    for own, (same, varied) in (*real, (invented[::2], (1, 0)), (invented[1::2], (0, 1))):
        for runs in (*own * same, *map(varier.varied, own * varied)):
            tokens = [word for _, words in runs for word in words]
            yield {"tokens": tokens, "labels": [label for label, words in runs for _ in words]}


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
    pruned(saltus.train("citations", records, pieces=True, samples=SAMPLES)).save(target)
    print(f"Wrote {target.name}, {target.stat().st_size:,} bytes, from {len(records):,} strings.")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))

"""Rebuilds the model that ships with the citations plugin.

Usage: python plugins/citations/build_model.py ANYSTYLE.jsonl

The file holds the references of AnyStyle's res/parser/core.xml and gold.xml, as JSON lines of
`tokens` and `labels`, each label being its element's name. They have no clusters, so duplicates
and near misses are generated.
"""

import json
import re
import sys
from pathlib import Path
from typing import Any

import attrs
import numpy as np

import saltus
import saltus_citations
from duplicates import Fields, duplicate, fields_of, sibling

TARGET = Path(saltus_citations.__file__).with_name("anystyle.saltus")
DUPLICATED, IMITATED = 0.3, 0.15  # shares of the references
STEP = 2**-7  # the tagger's weights are rounded to this, so that they pack well


def _record(fields: Fields, cluster: str) -> dict[str, Any]:
    pairs = [(token, label) for label, text in fields for token in text.split()]
    return {"tokens": [t for t, _ in pairs], "labels": [f for _, f in pairs], "cluster": cluster}


def _paper(fields: Fields) -> str:
    """Some papers are in the data twice. One title is taken for one paper."""
    title = re.sub(r"\W", "", dict(fields).get("title", "")).lower()
    return title if len(title) > 15 else str(fields)


def with_duplicates(references: list[Fields], rng: np.random.Generator) -> list[dict[str, Any]]:
    titled = [each for each in references if "title" in dict(each)]
    papers = [(fields, _paper(fields)) for fields in references]
    for number, fields in enumerate(titled):
        if rng.random() < IMITATED:
            imitation = sibling(fields, titled[rng.integers(len(titled))], rng)
            papers.append((imitation, f"imitation {number}"))
    records = [_record(fields, cluster) for fields, cluster in papers]
    for fields, cluster in papers:
        copies = rng.geometric(0.5) if rng.random() < DUPLICATED else 0
        records += [_record(duplicate(fields, rng), cluster) for _ in range(copies)]
    return [records[at] for at in rng.permutation(len(records))]


def main(source: Path) -> None:
    records = map(json.loads, source.read_text("utf-8").splitlines())
    references = [fields_of(each["tokens"], each["labels"]) for each in records]
    model = saltus.train("citations", with_duplicates(references, np.random.default_rng(0)))
    tagger = ("citations.token", "citations.transition")
    rounded = {name: np.round(model.weights[name] / STEP) * STEP + 0.0 for name in tagger}
    attrs.evolve(model, weights={**model.weights, **rounded}).save(TARGET)
    print(f"Wrote {TARGET.name}, {TARGET.stat().st_size:,} bytes.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))

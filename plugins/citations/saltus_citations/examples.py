"""Invented papers, each cited in several styles, with true labels and clusters."""

from typing import Any

import numpy as np

_FAMILIES = "Abara Brandt Castillo Dubois Eriksen Fujita Grant Haddad Ivanova Joshi Kowalski Lund"
_WORDS = (
    "adaptive bayesian bounds clustering convex decision dynamic estimation graphs inference "
    "kernel latent markov matching networks parsing planning ranking sampling search sparse trees"
)
_JOURNALS = ("Journal of Applied Search", "Transactions on Inference", "Annals of Learning")
# Each field's text goes where the braces are.
_STYLES = (
    (("author", "{}."), ("title", "{}."), ("journal", "{},"), ("pages", "{},"), ("date", "{}.")),
    (("author", "{}"), ("date", "({})."), ("title", "{}."), ("journal", "{},"), ("pages", "{}.")),
    (("author", "{},"), ("title", '"{},"'), ("journal", "{},"), ("date", "{}.")),
    (("author", "{}"), ("title", "{}"), ("journal", "{}"), ("date", "{}")),
)


def citations(count: int, rng: np.random.Generator) -> list[dict[str, Any]]:
    records: list[dict[str, Any]] = []
    while len(records) < count:
        families = rng.choice(_FAMILIES.split(), rng.integers(1, 3), replace=False)
        page, cluster = rng.integers(1, 900), f"paper {len(records)}"
        fields = {
            "title": " ".join(rng.choice(_WORDS.split(), rng.integers(3, 7), False)).capitalize(),
            "journal": _JOURNALS[rng.integers(len(_JOURNALS))],
            "pages": f"pp. {page}-{page + 11}",
            "date": str(rng.integers(1990, 2010)),
        }
        for _ in range(rng.integers(2, 6)):
            name = ("{0[1]}. {0}", "{0}, {0[1]}.")[rng.integers(2)]
            fields["author"] = " and ".join(name.format(each).title() for each in families)
            texts = [(f, form.format(fields[f])) for f, form in _STYLES[rng.integers(len(_STYLES))]]
            pairs = [(t, f) for f, text in texts for t in text.replace("..", ".").split()]
            tokens, labels = map(list, zip(*pairs, strict=True))
            records.append({"tokens": tokens, "labels": labels, "cluster": cluster})
    return [records[at] for at in rng.permutation(count)]


def example(size: int, rng: np.random.Generator) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """Return half as many citations as `size`. The smallest has few enough states to list."""
    if size > 4:
        return citations(size // 2, rng), {}
    return [{"tokens": ["Lund", "Trees"], "labels": ["author", "title"], "cluster": "a"}] * 2, {}

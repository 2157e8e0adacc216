"""Without a budget, release 1.0.0's models, options and seeds give what they gave then.

samples/pinned-1.json.gz holds a few hundred generated records a domain, and that release's
`outcome` of each case below.
"""

import gzip
import hashlib
import json
from pathlib import Path

import pytest

import saltus

SAMPLES = Path(__file__).with_name("samples")
NAIVE = {"proposers": "shatter,make-singleton,merge-entities,similar-mention", "start": "random"}
OPTIONS = {"options": SAMPLES / "options-1.json", "samples": 5000}
CASES = {
    "coref": ("coref-1", "texts", {}),
    "coref, another seed": ("coref-1", "texts", {"seed": 3, "start": "random"}),
    "coref, options": ("coref-1", "texts", NAIVE | OPTIONS),
    "coref, learned mix": ("coref-1", "texts", NAIVE | OPTIONS | {"mix": "learned"}),
    "coref, greedy": ("coref-1", "texts", {"search": "greedy", "samples": 20_000}),
    "dedupe": ("dedupe-1", "people", {}),
    "segmentation": ("segmentation-1", "strings", {}),
    "segmentation, sampled": ("segmentation-1", "strings", {"samples": 50_000, "seed": 1}),
    "citations": ("citations-1", "strings", {"max_samples": 50_000}),
    "parsing": ("parser-1", "sentences", {}),
    "parsing, sampled": ("parser-1", "sentences", {"search": "mcmc", "samples": 20_000}),
}
# The matcher's sums depend on the BLAS kernel. That release gives these with OpenBLAS's for AVX2.
BY_AVX2 = {
    "coref, another seed": [32477, 47672, 971, "48a06afdc214bb3d"],
    "coref, greedy": [20000, 30065, 184, "8e281782cfaf0f47"],
}


def outcome(case, data, folder):
    model, records, settings = CASES[case]
    result = saltus.run(SAMPLES / f"{model}.saltus", data[records], **settings)
    values = json.dumps({kind: each.tolist() for kind, each in result.values.items()})
    digest = hashlib.sha256(values.encode())
    if model == "parser-1":  # its own searches keep their trees outside the variables
        result.write(folder / "trees")
        digest.update((folder / "trees").read_bytes())
    return [result.samples, result.calls, result.accepted, digest.hexdigest()[:16]]


def papers_options(data):
    found = saltus.discover(SAMPLES / "coref-1.saltus", data["texts"], method="paper", **NAIVE)
    return [[str(each.option), each.count] for each in found.candidates[:10]]


@pytest.fixture(scope="module")
def pinned():
    return json.loads(gzip.decompress((SAMPLES / "pinned-1.json.gz").read_bytes()))


@pytest.mark.parametrize("case", CASES)
def test_a_search_gives_what_it_gave(case, pinned, tmp_path):
    assert outcome(case, pinned["data"], tmp_path) in (pinned["outcomes"][case], BY_AVX2.get(case))


def test_the_papers_method_finds_what_it_found(pinned):
    assert papers_options(pinned["data"]) == pinned["papers options"]

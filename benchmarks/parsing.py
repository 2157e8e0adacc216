"""The parser's accuracy, speed and limits, on test trees. Times are CPU seconds on one thread.

Models are kept in FOLDER, and reused. The paper's table and the frontier come from
`saltus reproduce parsing`. Usage: python benchmarks/parsing.py FOLDER [SECTION...]
The sections `dial` and `english` also time the Python that $SALTUS_OTHER names: the first with
FOLDER/other.saltus, and the second with its own shipped model.
"""

import functools
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

import saltus
import saltus_parsing
from common import BRIEF, SHARED, print_header, print_row, sized, tool
from saltus_parsing.treebank.corpus import read_corpus

BANKS = SHARED / "data" / "treebanks"
EVERYDAY = Path(__file__).resolve().with_name("everyday.tsv")
ENCODER = "sentence-transformers/all-MiniLM-L12-v2"
DIAL = sized(("fast", "default", "accurate"), ["default"])
MODELS = {  # the treebank, and the flags that are not defaults
    "gum": ("gum", ""),
    "gum-encoder": ("gum", f"--encoder {ENCODER}"),
    "gum-plain": ("gum", "--splits 0 --samples 1600"),
    "craft": ("craft", ""),
    "icepahc": ("icepahc", ""),
    "icepahc-small": ("icepahc", "--splits 2 --samples 1600"),
}
SMALL = 2000  # a small model's training trees, and a fifth as many dev trees, evenly spaced
SEEDS = range(sized(20, 1))
# Sentences, their length, and budgets.
SAMPLED, SAMPLED_WORDS, SAMPLES = sized(30, 2), 15, sized((10_000, 50_000), [200])
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
MEASURE = """
import json, sys, time, saltus
model = sys.argv[1] if sys.argv[1] == "parsing" else saltus.Model.load(sys.argv[1])
problem = saltus.Problem(model, sys.argv[2], max_words=40, workers=1, **json.loads(sys.argv[3]))
seconds = []
for _ in range(int(sys.argv[4])):  # the first loads the kernels
    began = time.process_time()
    count = problem.search().counts["sentences"]
    seconds.append(time.process_time() - began)
print(problem.measure("f1"), count / min(seconds))
"""


def command(*words: object) -> tuple[float, float]:
    """Run `saltus parsing`, and return its CPU seconds and its peak memory in GiB."""
    line = [sys.executable, "-m", "saltus", "parsing", *map(str, words), "--workers", "1"]
    _, status, usage = os.wait4(subprocess.Popen(line, env=os.environ | ONE_THREAD).pid, 0)
    if status:
        sys.exit(f"saltus parsing {words[0]} failed.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20


def trees(bank: str, split: str) -> Path:
    return BANKS / bank / f"{split}.mrg.gz"


def thinned(path: Path, count: int) -> Path:
    found, out = read_corpus(path).trees, Path(f"{path.parent.name}-{path.stem}")
    out.write_text("\n".join(map(str, found[:: len(found) // count][:count])), "utf-8")
    return out


def model_file(name: str) -> Path:
    (bank, flags), path = MODELS[name], Path(f"{name}.saltus")
    if not path.exists():
        train, dev = trees(bank, "train"), trees(bank, "dev")
        if name.endswith("small"):
            train, dev = thinned(train, SMALL), thinned(dev, SMALL // 5)
        flags = sized(flags, "--splits 0 --samples 40")
        seconds, memory = command("train", train, "--dev", dev, "-o", path, *flags.split())
        print(f"Training {name} took {seconds:.0f} s and {memory:.2f} GiB.", flush=True)
    return path


def timed(
    name: str, words: int, search: str | None = None, repeats: int = 1, step: int = 1
) -> dict[str, float]:
    """Score a search on the test split. Its speed includes the tagger, and leaves out loading."""
    model, data = saltus.Model.load(model_file(name)), read_corpus(trees(MODELS[name][0], "test"))
    data = data._replace(trees=data.trees[::step])
    saltus.run(model, ["A few words ."], search=search)  # loads the kernels
    problem, seconds = saltus.Problem(model, data, max_words=words, workers=1), []
    for _ in range(repeats):
        began = time.process_time()
        counts = problem.search(search=search).counts
        seconds.append(time.process_time() - began)
    scores = {metric: 100 * problem.measure(metric) for metric in ("f1", "precision", "recall")}
    return scores | counts | {"speed": counts["sentences"] / float(np.median(seconds))}


def accuracy(name: str) -> None:
    row = timed(name, 40, repeats=3 if name.startswith("gum") else 1)  # the others are large
    print_header("Model, to 40 words", "Search", "F1", "Precision", "Recall", "Sentences/s", "Pops")
    scores = (f"{row[metric]:.2f}" for metric in ("f1", "precision", "recall"))
    search, pops = saltus.Model.load(model_file(name)).search, row["pops"] / row["sentences"]
    print_row(name, search, *scores, f"{row['speed']:,.0f}", f"{pops:,.0f}")


def measured(
    python: str, model: object, test: Path, is_timed: bool, **settings: Any
) -> tuple[float, float]:
    """Return F1 to 40 words, and the best of three speeds, from a process of its own."""
    line = [python, "-c", MEASURE, str(model), test, json.dumps(settings), "4" if is_timed else "1"]
    f1, speed = subprocess.check_output(line, env=os.environ | ONE_THREAD).split()
    return 100 * float(f1), float(speed)


def dial() -> None:
    print_header("GUM's model", "Dial", "Test F1", "Sentences/s", "Test2 F1")
    rows = [
        (name, point, sys.executable, model_file(name))
        for name in ("gum", "gum-encoder")
        for point in DIAL
    ]
    if other := os.environ.get("SALTUS_OTHER"):
        rows.append(("other", "default", other, Path("other.saltus")))
    for name, point, python, model in rows:
        (f1, speed), (far, _) = (
            measured(python, model, trees("gum", s), s == "test", dial=point)
            for s in ("test", "test2")
        )
        print_row(name, point, f"{f1:.2f}", f"{speed:,.0f}", f"{far:.2f}")


def everyday_errors(dial: str, path: Path = EVERYDAY) -> list[saltus_parsing.Constituent]:
    """Return the trees whose root is wrong, or whose main verb is not the verb of their root."""
    rows = [e.split("\t") for e in path.read_text("utf-8").splitlines() if not e.startswith("#")]
    texts, wrong = [text.replace("*", "") for _, text in rows], []
    found = saltus.run("parsing", texts, dial=dial).answer
    for (root, text), tree in zip(rows, found, strict=True):
        at = text.index("*")
        *above, verb = (e for e in tree.subtrees() if e.offsets[0] <= at < e.offsets[1])
        labels = [each.label for each in above[2:]]
        is_main = verb.label.startswith("VB") and set(labels) <= {"VP", "SQ"}
        if not is_main or [each.label for each in tree.children] != [root]:
            wrong.append(tree)
    return wrong


def english() -> None:
    sets = (("masc", "test"), ("craft", "test"), ("gum", "test"), ("gum", "test2"))
    sets = sized(sets, sets[-1:])
    print_header(
        "The shipped model", *(" ".join(e) for e in sets), "Sentences/s", "Everyday errors"
    )
    rows = [(point, sys.executable, {"dial": point}) for point in DIAL]
    if other := os.environ.get("SALTUS_OTHER"):
        rows.insert(2, ("other", other, {}))
    for point, python, settings in rows:
        scores = [measured(python, "parsing", trees(*e), e == sets[-1], **settings) for e in sets]
        errors = len(everyday_errors(point)) if settings else ""
        print_row(point, *(f"{f1:.2f}" for f1, _ in scores), f"{scores[-1][1]:,.0f}", errors)
    saltus.installed()
    began = time.perf_counter()
    saltus.Problem("parsing", ["A few words."])
    print(f"\nLoading it takes {time.perf_counter() - began:.2f} s.")


def agenda(name: str) -> None:
    step = 1 if name == "gum" else 4  # uniform cost is slow, and the other test splits are large
    searches = ("uniform-cost", "learned", "learned-beam")
    rows = {search: timed(name, 15, search, step=step) for search in searches}
    print_header(f"{name}, to 15 words", "Recall", "F1", "Relative pops", "Sentences/s")
    for search, row in rows.items():
        pops = f"{row['pops'] / rows['uniform-cost']['pops']:.4f}"
        print_row(search, f"{row['recall']:.2f}", f"{row['f1']:.2f}", pops, f"{row['speed']:,.0f}")


def scorer() -> None:
    gold, model = trees("gum", "test"), model_file("gum")
    Path("test.txt").write_text(tool("score_trees.py", "sentences", gold, 40), "utf-8")
    command("run", "test.txt", "--model", model, "--pretokenized", "-o", "test.mrg")
    theirs = json.loads(tool("score_trees.py", "score", gold, 40, "test.mrg"))
    ours = saltus.evaluate(saltus.Model.load(model), gold, max_words=40, workers=1).metrics
    print_header("Metric", "evaluate", "score_trees.py")
    for metric in ("precision", "recall", "f1"):
        print_row(metric, f"{ours[metric]:.6f}", f"{theirs[metric]:.6f}")


def distributed() -> None:
    print_header("File", "Trees", "Words", "F1 on its own trees")
    for file in sorted(f for f in (BANKS / "as_distributed").iterdir() if f.suffix != ".md"):
        model = saltus.train("parsing", file, splits=1, samples=800, workers=1)
        found, f1 = read_corpus(file).trees, saltus.evaluate(model, file, workers=1).metrics["f1"]
        print_row(file.name, len(found), sum(len(tree.words) for tree in found), f"{100 * f1:.1f}")


def longest() -> None:
    tree = max(read_corpus(trees("craft", "train")).trees, key=lambda each: len(each.words))
    Path("long.txt").write_text(" ".join(tree.words) + "\n", "utf-8")
    model = model_file("gum")
    print_header(f"{len(tree.words)} words", "Seconds", "GiB", "Phrases", "Fell back")
    flags = ("--model", model, "--pretokenized", "--stats", "long.json")
    seconds, memory = command("run", "long.txt", "-o", "long.mrg", *flags)
    phrases = len(read_corpus(Path("long.mrg")).trees[0].spans)
    fell_back = json.loads(Path("long.json").read_text())["fallbacks"]
    print_row("gum", f"{seconds:.1f}", f"{memory:.2f}", phrases, fell_back)


def mcmc(method: str) -> None:
    model = saltus.Model.load(model_file("gum"))
    began = time.process_time()
    bounded = {"samples": 20_000} if method == "paper" else {}  # its searches are slow to converge
    options = saltus.discover(model, trees("gum", "dev"), method=method, **bounded | BRIEF).options
    print(f"\nDiscovery on dev ({method}) took {time.process_time() - began:.0f} s, and kept:")
    print("\n".join(map(str, options)) or "nothing")
    short = [t for t in read_corpus(trees("gum", "test")).trees if len(t.words) <= SAMPLED_WORDS]
    chosen = [str(tree) for tree in short[:: len(short) // SAMPLED][:SAMPLED]]
    problem = saltus.Problem(model, chosen, workers=1)

    def measured(**settings: Any) -> list[float]:
        began = time.process_time()
        result = problem.search(**settings)
        seconds = time.process_time() - began
        return [result.samples, result.calls, seconds, 100 * problem.measure("f1"), problem.score()]

    rows = {search: [{"search": search}] for search in ("exhaustive", "learned-beam")}
    for samples in SAMPLES:
        for name, used in {"mcmc": (), "mcmc + options": options}.items():
            given = {"search": "mcmc", "options": used, "samples": samples}
            rows[f"{name}, {samples:,}"] = [given | {"seed": seed} for seed in SEEDS]
    print_header(f"{SAMPLED} sentences", "Samples", "Calls", "Seconds", "F1", "Its sd", "Log score")
    for name, runs in rows.items():
        measured(**runs[0])  # loads the kernels
        figures = np.array([measured(**run) for run in runs])
        (samples, calls, seconds, f1, score), spread = figures.mean(axis=0), figures[:, 3].std()
        counts = (f"{samples:,.0f}", f"{calls:,.0f}", f"{seconds:.3f}")
        print_row(name, *counts, f"{f1:.1f}", f"{spread:.1f}", f"{score:.0f}")


SECTIONS = {
    **{name: functools.partial(accuracy, name) for name in MODELS},
    **{f"{name}-agenda": functools.partial(agenda, name) for name in ("gum", "craft")},
    **{each.__name__: each for each in (dial, english, scorer, distributed, longest)},
    **{f"mcmc-{method}": functools.partial(mcmc, method) for method in ("closed-loop", "paper")},
}


def main() -> None:
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(SECTIONS):
        sys.exit(f"{__doc__}Sections: {', '.join(SECTIONS)}")
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    os.chdir(sys.argv[1])
    for section in sys.argv[2:] or SECTIONS:
        SECTIONS[section]()


if __name__ == "__main__":
    main()

"""Compiles domains' kernels ahead of their first use, by running them on their examples."""

import contextlib
import gc
import logging
import multiprocessing
import os
import signal
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import saltus
from saltus_devkit.checks.case import example, settings_for

SIZE, SAMPLES, WORK = 40, 300, 20_000  # just enough to reach each stage of a search
VERBS = ("train", "run", "evaluate", "discover")


def compile_domains(names: Sequence[str] = (), workers: int | None = None) -> Iterator[str]:
    """Fill the cache for these domains, by default all that can be. Yield each that is done."""
    domains = {e.name: e.part for e in saltus.installed() if e.kind == "domain"}
    ready = [name for name, each in domains.items() if each.example or each.warm_up]
    for name in names:
        if name not in domains:
            raise saltus.InputError(f"Unknown domain '{name}'. Choose from: {', '.join(ready)}.")
        if name not in ready:
            raise saltus.InputError(f"{domains[name]} has nothing to run. Give it `example=`.")
    chosen = list(dict.fromkeys(names or ready))
    # numba compiles on one core, so each domain gets a process.
    count = min(workers or os.cpu_count() or 1, len(chosen))
    if count <= 1:
        yield from map(_compile, chosen)
        return
    with multiprocessing.get_context("spawn").Pool(count, _set_up_worker) as pool:
        yield from pool.imap_unordered(_compile, chosen)


def _set_up_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers
    gc.set_threshold(100_000)  # numba makes millions of objects, and little garbage


def _compile(name: str) -> str:
    domain = next(e.part for e in saltus.installed() if (e.kind, e.name) == ("domain", name))
    log = logging.getLogger("saltus")
    level = log.level
    log.setLevel(logging.ERROR)  # searches this short warn of all sorts
    try:
        with tempfile.TemporaryDirectory() as folder:
            if domain.example:
                _run_verbs(domain, Path(folder, "output"))
            if domain.warm_up:
                domain.warm_up(Path(folder))
    finally:
        log.setLevel(level)
    return name


def _run_verbs(domain: saltus.Domain, output: Path) -> None:
    data, settings = example(domain, SIZE)
    own = {verb: settings_for(verb, domain, settings) for verb in VERBS}
    if domain.weights is None:
        model = saltus.train(domain.name, data, samples=SAMPLES, **own["train"])
    else:
        model = saltus.shipped_model(domain.name)
    saltus.run(model, data, **own["run"]).write(output, anyway=True)
    if domain.shipped_model:
        saltus.run(domain.shipped_model, data, **own["run"])
    if domain.fit_policy:
        return  # the rest is for factor graphs
    saltus.evaluate(model, data, work=WORK, **own["evaluate"])
    race: dict[str, Any] = {"max_samples": SAMPLES}
    if domain.weights is not None:
        race = {"work": WORK // 10, "effort": 1}
    saltus.discover(model, data, runs=2, rounds=1, workers=1, **own["discover"] | race)
    with contextlib.suppress(saltus.InputError):  # it may have no exact proposer
        saltus.sample(model, data, seconds=0.05, **own["run"])

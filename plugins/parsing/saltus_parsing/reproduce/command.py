"""`saltus reproduce parsing`, and how it prints and saves its results."""

import contextlib
import importlib.util
import json
import os
from pathlib import Path
from typing import Any

import click

import saltus
from saltus_parsing.grammar.grammar import MAX_SPLITS
from saltus_parsing.reproduce.protocol import Experiment, Json, dial_points
from saltus_parsing.training import cases_from, parsing_model
from saltus_parsing.treebank.corpus import read_corpus
from saltus_parsing.treebank.tree import Tree

COUNT, POSITIVE = click.IntRange(min=0), click.IntRange(min=1)


@click.group(epilog="Example: saltus reproduce names")
def reproduce() -> None:
    """Rerun a paper's experiments, and print its figures beside ours."""


def _split(folder: Path, name: str) -> list[Tree]:
    found = sorted(p for p in folder.iterdir() if p.name.partition(".")[0] == name)
    if not found:
        raise saltus.InputError(
            f"{folder}: it has no file or folder named {name}. It needs train, dev and test, "
            "with any extension."
        )
    return read_corpus(found[0]).labelled()


def _trained(trees: list[Tree], dev: list[Tree], given: dict[str, Any]) -> saltus.Model:
    shared = ("splits", "samples", "seed", "workers", "encoder")
    settings = {name: given[name] for name in shared if given[name] is not None}
    return saltus.train("parsing", list(map(str, trees)), dev=list(map(str, dev)), **settings)


@reproduce.command(epilog="Example: saltus reproduce parsing --data treebank -o results")
@click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    required=True,
    help="A folder with the trees train, dev and test.",
)
@click.option("--model", type=click.Path(path_type=Path), help="Use this model's grammar and dial.")
@click.option("--encoder", help="A pretrained BERT model for the dial's accurate end.")
@click.option("--splits", type=click.IntRange(0, MAX_SPLITS), default=4, show_default=True)
@click.option("--max-words", type=click.IntRange(1, 40), default=15, show_default=True)
@click.option("--samples", type=COUNT, help="Episodes for each learner.")
@click.option("--seed", type=COUNT, default=0)
@click.option("--workers", type=POSITIVE, help="Threads for learning. Timing uses one.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    default="reproduce-parsing",
    show_default=True,
    help="Folder for the results and plots.",
)
def parsing(data: Path, model: Path | None, as_json: bool, output: Path, **given: Any) -> None:
    """Jiang et al. 2012: the table and the Pareto frontier. Takes about a quarter of an hour."""
    longest, seed = given["max_words"], given["seed"]
    dev, test = (cases_from(_split(data, name), longest) for name in ("dev", "test"))
    trees = [] if model else _split(data, "train")
    with contextlib.suppress(OSError):  # writing in it will say what is wrong
        output.mkdir(parents=True, exist_ok=True)
    with saltus.replacing(output / "results.json") as draft:
        workers = given["workers"] or os.cpu_count() or 1
        trained = parsing_model(model) if model else _trained(trees, _split(data, "dev"), given)
        dial = dial_points(trained, given["encoder"])
        grammar = dial["default"].grammar
        results = Experiment(grammar, dev, test, seed, given["samples"], workers).run(dial)
        results["title"] = (
            f"{data.resolve().name}: {len(test)} test sentences of up to {longest} words"
        )
        draft.write_text(json.dumps(results, indent=1) + "\n", "utf-8")
    if importlib.util.find_spec("matplotlib"):
        from saltus_parsing.reproduce import plots

        plots.draw(results, output)
    else:
        click.echo("The plots need the extra 'plot': pip install '.[plot]' in a clone.", err=True)
    if as_json:
        click.echo(json.dumps(results))
    else:
        _print(results)
    click.echo(f"Saved the results in {output}.", err=True)


def _print(results: Json) -> None:
    click.secho(results["title"], bold=True)
    click.echo(f"{'':39}{'the paper':-^14}  {'saltus':-^43}")
    click.echo(
        f"{'':30}{'features':9}{'recall':>7}{'pops':>7}  "
        f"{'recall':>7}{'pops':>8}{'F1':>7}{'sentences/s':>13}{'failed':>8}"
    )
    for row in results["table"]:
        paper = "{recall:7.1f}{relative_pops:7.2f}".format(**row["paper"]) if row["paper"] else ""
        click.echo(
            f"{row['row']:30}{row['features']:9}{paper:14}  {row['recall']:7.1f}"
            f"{row['relative_pops']:8.3f}{row['f1']:7.1f}"
            f"{results['sentences'] / max(row['seconds'], 1e-9):13,.0f}{row['failed']:8}"
        )
    click.echo(
        "Pops are relative to uniform cost. The paper used the Penn Treebank, and scored the 100\n"
        "sentences that it learned on. Ours are learned on dev and scored on test."
    )
    click.echo(f"\n{'The dial':30}{'F1':>7}{'sentences/s':>13}")
    for point in (each for each in results["frontier"] if "dial" in each):
        speed = results["sentences"] / max(point["seconds"], 1e-9)
        click.echo(f"{point['dial']:30}{point['f1']:7.1f}{speed:13,.0f}")
    matched = [each["speed_up"] for each in results["speed_ups"] if each["speed_up"]]
    count = len(results["speed_ups"])
    click.echo(f"\nA learned search reaches the F1 of {len(matched)} of {count} baseline points.")
    if matched:
        click.echo(f"It does so at {min(matched):.1f} to {max(matched):,.0f} times their speed.")

"""The commands, and how they print and save their results."""

import contextlib
import importlib.util
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import saltus
from saltus_formats import as_table, write_table

Json = dict[str, Any]


@click.group(epilog="Example: saltus reproduce names")
def reproduce() -> None:
    """Rerun a paper's experiments, and print its figures beside ours."""


def _experiment(repeats: int) -> Callable[[Callable[..., None]], Callable[..., None]]:
    flags = (
        click.option("--learner", default="samplerank", show_default=True, help="Any installed."),
        click.option("--seed", type=click.IntRange(min=0), default=0, help="The first seed."),
        click.option(
            "--repeats",
            type=click.IntRange(min=2),
            default=repeats,
            show_default=True,
            help="Seeds for each row and fold.",
        ),
        click.option("--json", "as_json", is_flag=True, help="Print one JSON object."),
        click.option(
            "-o",
            "--output",
            type=click.Path(file_okay=False, path_type=Path),
            help="Folder for the results, per-seed table and plots. Default: reproduce-NAME.",
        ),
    )

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        for flag in reversed(flags):
            command = flag(command)
        return command

    return decorate


@reproduce.command(epilog="Example: saltus reproduce names -o results")
@_experiment(repeats=50)
def names(learner: str, seed: int, repeats: int, as_json: bool, output: Path | None) -> None:
    """Singh 2009: Table 3, and Figures 2 and 5."""
    from saltus_coref.reproduce import protocol  # here, since every command loads this module

    _report(protocol.names(learner, seed, repeats), as_json, output or Path("reproduce-names"))


@reproduce.command("cora", epilog="Example: saltus reproduce cora -o results")
@click.option("--data", type=click.Path(path_type=Path), help="Cora. Default: download it.")
@_experiment(repeats=20)
def citations(
    data: Path | None, learner: str, seed: int, repeats: int, as_json: bool, output: Path | None
) -> None:
    """Singh 2009: Table 4, and Figures 3 and 4. Takes a few minutes."""
    from saltus_coref.reproduce import cora, protocol

    results = protocol.citations(cora.load(data), learner, seed, repeats)
    _report(results, as_json, output or Path("reproduce-cora"))


def _report(results: Json, as_json: bool, folder: Path) -> None:
    with contextlib.suppress(OSError):  # writing in it will say what is wrong
        folder.mkdir(parents=True, exist_ok=True)
    with saltus.replacing(folder / "results.json") as draft:
        draft.write_text(json.dumps(results, indent=1) + "\n", "utf-8")
    write_table(folder / "per_seed.csv", as_table(results["per_seed"]))
    if importlib.util.find_spec("matplotlib"):
        from saltus_coref.reproduce import plots

        plots.draw(results, folder)
    else:
        click.echo("The plots need the extra 'plot': pip install '.[plot]' in a clone.", err=True)
    if as_json:
        click.echo(json.dumps(results))
    else:
        _print_table(results)
        _print_options(results)
    click.echo(f"Saved the results in {folder}.", err=True)


def _print_table(results: Json) -> None:
    click.secho(results["title"], bold=True)
    click.echo(f"{'':32}{'the paper':-^27}  {'saltus':-^71}")
    click.echo(
        f"{'':32}{'samples':>8}{'share':>6}{'moves':>7}{'F1':>6}  {'samples':>8}"
        f"{'share (95%)':>22}{'median':>8}{'calls':>8}{'ms':>7}{'moves':>6}{'F1':>6}{'stuck':>6}"
    )
    table = results["table"]
    for row in table:
        paper, theirs = row["paper"], ""
        if paper:
            share = paper["samples"] / table[0]["paper"]["samples"]
            theirs = (
                f"{paper['samples']:8,}{share:6.2f}{paper['accepted']:7}{paper.get('f1', ''):>6}"
            )
        spread = "{:.3f} ({:.3f}-{:.3f})".format(
            row["samples_share"], *row["samples_share_interval"]
        )
        click.echo(
            f"{row['row']:32}{theirs:27}  {row['samples']:8,.0f}{spread:>22}"
            f"{row['median_share']:8.3f}{row['calls']:8,.0f}"
            f"{1000 * row['seconds']:7.2f}{row['accepted']:6.0f}{row['f1']:6.3f}{row['stuck']:6}"
        )
    click.echo(f"Means of {table[0]['runs']} runs, in which a stuck run counts all its samples.")
    click.echo(f"The median is a share too. {results.get('note', '')}".rstrip())
    click.secho("\nMcNemar's test against the primitives: better, worse, p", bold=True)
    click.echo(f"{'':32}{'which run arrives first':>26}{'final decisions on pairs':>30}")
    for row in table[1:]:
        tests = (
            "{wins:6}{losses:6}{p:10.2g}".format(**row[k]) for k in ("mcnemar", "mcnemar_pairs")
        )
        click.echo("{:32}{:>26}{:>30}".format(row["row"], *tests))


def _print_options(results: Json) -> None:
    if "figure_2" in results:
        click.secho("\nFigure 2: the paper's options, its count and ours", bold=True)
        for each in results["figure_2"]:
            click.echo(f"{each['paper']:6}{each['count']:6}  {each['option']}")
    for row, options in results["options"].items():
        click.secho(f"\nDiscovered {row.removeprefix('+ ')}: count, savings", bold=True)
        for each in options:
            kept = "" if each["kept"] else " (not kept)"
            click.echo(f"{each['count']:6}{each['savings']:7.0f}  {each['option']}{kept}")

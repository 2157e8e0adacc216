"""`saltus parsing draw` and `saltus parsing demo`."""

import tempfile
from pathlib import Path

import click

import saltus
from saltus_parsing import examples
from saltus_parsing.treebank.corpus import read_corpus
from saltus_parsing.treebank.drawing import draw as drawn

SENTENCE = "The old farmer didn't see the small boat near the bridge."
SEARCHES = ("exhaustive", "uniform-cost", "coarse-to-fine", "learned", "learned-beam")


@click.group(epilog="Example: saltus parsing train --help")
def parsing() -> None:
    """Parse sentences into constituency trees, with learned priorities."""


@parsing.command(epilog="Example: saltus parsing draw parsed.mrg --tree 3")
@click.argument("trees", type=click.Path(path_type=Path))
@click.option("--tree", type=click.IntRange(min=1), help="Draw only this one, counting from 1.")
def draw(trees: Path, tree: int | None) -> None:
    """Draw trees in the terminal."""
    found = read_corpus(trees).labelled()
    if tree and tree > len(found):
        raise saltus.InputError(f"{trees}: its last tree is number {len(found)}. Lower --tree.")
    click.echo("\n\n".join(map(drawn, found[tree - 1 : tree] if tree else found)))


@parsing.command(epilog="Example: saltus parsing demo")
def demo() -> None:
    """Train on a small treebank that needs no download, and compare the searches."""
    trees = examples.treebank()
    test, dev = trees[::5], trees[1::5]
    train = [tree for at, tree in enumerate(trees) if at % 5 > 1]
    click.echo(f"Training on {len(train)} model-labelled trees, with {len(dev)} to tune on.")
    model = saltus.train("parsing", train, dev=dev, splits=2, samples=8000, lambda_=1e-4)
    click.secho(f"\n{f'On {len(test)} others':<20}{'F1':>6}{'pops':>9}", bold=True)
    for search in SEARCHES:
        result = saltus.evaluate(model, test, search=search)
        click.echo(f"{search:<20}{result.metrics['f1']:6.3f}{result.counts['pops']:9,}")
    click.secho(f"\n{SENTENCE}", bold=True)
    with tempfile.TemporaryDirectory() as folder:
        saltus.run(model, [SENTENCE]).write(Path(folder, "parsed.mrg"))
        click.echo(drawn(read_corpus(Path(folder, "parsed.mrg")).trees[0]))

"""The command line of the four verbs, generated for each domain."""

import contextlib
import functools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import attrs
import click

from saltus import verbs
from saltus.cli import flags, reports
from saltus.cli.flags import flag
from saltus.errors import InputError, unknown
from saltus.files import replacing
from saltus.inference.settings import name_list
from saltus.inference.trajectory_file import save_trajectories
from saltus.model.domain import Domain
from saltus.model.model import Model


def _is_file(text: str) -> bool:
    with contextlib.suppress(OSError):  # a long list of names is no path
        return Path(text).is_file()
    return False


def _check_outputs(outputs: list[str | None], inputs: list[Any]) -> None:
    """Refuse, before any work, an output that cannot be written or that would destroy a file."""
    taken = {Path(each).resolve() for each in inputs if isinstance(each, str) and _is_file(each)}
    for name in (each for each in outputs if each is not None):
        path = Path(name).resolve()
        if path.is_dir() or not path.parent.is_dir():
            cause = "it is a folder" if path.is_dir() else "its folder does not exist"
            raise InputError(f"{name}: cannot write it, as {cause}. Choose another place.")
        if path in taken:
            raise InputError(
                f"{name}: this command uses it for something else. Choose another name."
            )
        taken.add(path)


def _load(domain: Domain, data: str, settings: dict[str, Any], *outputs: str | None) -> Model:
    """Check the outputs, and load the model that `settings` names."""
    path, templates = settings.pop("model"), name_list(settings.pop("templates"))
    path = str(domain.model) if path is None else path
    _check_outputs(list(outputs), [data, path, *settings.values()])
    model = Model.load(path)
    if model.domain != domain.name:
        raise InputError(
            f"{path}: this is a model of {model.domain}, not of {domain.name}. "
            f"Use `saltus {model.domain}`, or train a model with `saltus {domain.name} train`."
        )
    if templates is None:
        return model
    full = {short: name for name in model.weights for short in (name, name.rpartition(".")[2])}
    for name in set(templates) - full.keys():
        raise unknown("template of this model", name, full)
    return attrs.evolve(
        model, weights={full[name]: model.weights[full[name]] for name in templates}
    )


@contextlib.contextmanager
def _draft(path: str | None) -> Iterator[Path | None]:
    """A second output, which takes its place only once the first has been written."""
    with replacing(path) if path else contextlib.nullcontext() as draft:
        yield draft


def _train(domain: Domain, /, data: str, output: str, discover: bool, **settings: Any) -> None:
    _check_outputs([output], [data, *settings.values()])
    mappings = settings.pop("mappings")
    model = verbs.train(domain.name, data, **settings)
    if discover:
        shared = {k: v for k, v in settings.items() if k not in ("learner", "templates", "samples")}
        offered = {"options": model.options, "metric": None, "mappings": mappings}
        discovery = verbs.discover(model, data, **shared | offered)
        reports.print_discovery(discovery)
        model = attrs.evolve(model, options=discovery.options)
    model.save(output)


def _run(domain: Domain, /, data: str, output: str, stats: str | None, **settings: Any) -> None:
    result = verbs.run(_load(domain, data, settings, output, stats), data, **settings)
    with _draft(stats) as draft:
        if draft:
            draft.write_text(json.dumps(reports.totals(result)) + "\n", "utf-8")
        result.write(output)


def _evaluate(
    domain: Domain, /, data: str, as_json: bool, trace: str | None, **settings: Any
) -> None:
    model = _load(domain, data, settings, trace)
    result = verbs.evaluate(model, data, trace=trace is not None, **settings)
    with _draft(trace) as draft:
        if draft:
            reports.write_trace(draft, result)
    if as_json:
        click.echo(json.dumps(result.metrics | reports.totals(result)))
    else:
        reports.print_evaluation(result)


def _discover(domain: Domain, /, data: str, output: str, everything: bool, **settings: Any) -> None:
    saved = settings.pop("save_trajectories")
    discovery = verbs.discover(_load(domain, data, settings, output, saved), data, **settings)
    with _draft(saved) as draft:
        if draft:
            save_trajectories(draft, discovery.trajectories)
        discovery.save(output)
    reports.print_discovery(discovery, everything)


def domain_group(domain: Domain) -> click.Group:
    def command(verb: Any, text: str, example: str, *params: click.Parameter) -> click.Command:
        name = verb.__name__.lstrip("_")
        return click.Command(
            name,
            callback=functools.partial(verb, domain),
            params=list(params),
            help=text,
            epilog=f"Example: saltus {domain.name} {name} DATA {example}",
        )

    commands = [
        command(
            _train,
            "Fit a model to labelled data.",
            "-o model.saltus",
            flags.output("the model"),
            *flags.common(domain, "train"),
            flag("--learner", f"Default: {domain.learner}.", "NAME"),
            flag("--templates", "Factor templates to use, with commas.", "NAMES"),
            flag("--discover", "Then discover options, and store them in the model.", is_flag=True),
            flags.mappings(),
        ),
        command(
            _run,
            "Apply a model to new data.",
            "--model model.saltus -o OUT",
            flags.output("the result"),
            *flags.applying(domain, "run"),
            flag("--stats", "Write the search's totals, as JSON.", "FILE"),
        ),
        command(
            _evaluate,
            "Apply a model to labelled data, and measure the result.",
            "--model model.saltus --json",
            *flags.applying(domain, "evaluate"),
            flag("--json as_json", "Print one JSON object.", is_flag=True),
            flag("--trace", "Write a JSON line for each accepted move.", "FILE"),
        ),
        command(
            _discover,
            "Find options: chains of moves that speed up the search.",
            "--model model.saltus -o options.json",
            flags.output("the options"),
            *flags.searching(domain, "discover"),
            *flags.discovering(),
            flag("--all everything", "List every candidate.", is_flag=True),
        ),
    ]
    example = f"Example: saltus {domain.name} train --help"
    return click.Group(domain.name, commands, help=domain.summary, epilog=example)

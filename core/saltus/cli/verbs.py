"""The command line of the verbs, generated for each domain."""

import functools
import json
import os
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs
import click

from saltus import verbs
from saltus.cli import flags, interrupts, reports
from saltus.cli.flags import flag
from saltus.compiler.routine import call_plugin
from saltus.errors import InputError
from saltus.files.drafts import is_stream, replacing
from saltus.files.kinds import OPTIONS, check_kind
from saltus.files.model import Model
from saltus.files.outputs import check_outputs
from saltus.files.plots import check_plot
from saltus.files.reading import noting_reads
from saltus.files.transaction import transaction
from saltus.hooks.writers import table_writer
from saltus.parts.domain import Domain
from saltus.sampling.marginals import check_marginals
from saltus.sampling.posterior import Posterior
from saltus.search.library import save_options
from saltus.search.models import own_model
from saltus.search.result import Result
from saltus.search.trajectory_file import save_trajectories


def _files_among(settings: dict[str, Any]) -> list[str]:
    """Any setting may name a file to read. Most are words, which may also be a folder's name."""
    return [each for each in settings.values() if isinstance(each, str) and os.path.isfile(each)]  # noqa: PTH113, as it never raises


def _load(
    domain: Domain,
    data: Sequence[str],
    settings: dict[str, Any],
    *outputs: str | None,
    as_json: str | None = None,
) -> Model:
    """Check the outputs, of which `as_json` is one more, and load the model in `settings`."""
    path = settings.pop("model")
    written = {each.name for each in domain.settings if each.writes}
    read = _files_among({name: value for name, value in settings.items() if name not in written})
    check_outputs(
        [*outputs, as_json, *map(settings.get, sorted(written))],
        [*data, path or domain.shipped_model, *read],
        formats={as_json: ".json"},
    )
    model = own_model(domain) if path is None else Model.load(path)
    if model.domain != domain.name:
        raise InputError(
            f"{path}: this is a model of {model.domain}, not of {domain.name}. "
            f"Use `saltus {model.domain}`, or train a model with `saltus {domain.name} train`."
        )
    return model


def _write_json(path: str | None, figures: dict[str, Any]) -> None:
    if path:
        with replacing(path) as draft:
            draft.write_text(json.dumps(figures) + "\n", "utf-8")


def _train(domain: Domain, /, data: str, output: str, discover: bool, **settings: Any) -> None:
    check_outputs([output], [data, *_files_among(settings)], formats={output: ".saltus"})
    model = verbs.train(domain.name, data, **settings)
    if discover:
        apart = ["learner", "templates", "samples"]
        apart += [each.name for each in domain.settings if "discover" not in each.verbs]
        shared = {name: value for name, value in settings.items() if name not in apart}
        offered: dict[str, Any] = {"options": model.options, "metric": None}
        discovery = verbs.discover(model, data, **shared | offered)
        reports.print_discovery(discovery)
        model = attrs.evolve(model, options=discovery.options)
    model.save(output)


def _run(
    domain: Domain,
    /,
    data: str,
    output: str,
    stats: str | None,
    write_replace: bool = False,
    write_anyway: bool = False,
    write_options: str | None = None,
    **settings: Any,
) -> None:
    model = _load(domain, [data], settings, output, write_options, as_json=stats)
    if write_options:
        check_kind(write_options, OPTIONS)
    scored = _is_scored(domain, settings)
    with transaction(replace=write_replace):
        if writer := table_writer(Path(output), domain.name):
            call_plugin(str(writer), writer.check, Path(output))
        if domain.check_output:
            call_plugin(str(domain), domain.check_output, Path(output))

    def write(result: Result) -> None:
        with transaction(replace=write_replace):
            result.write(output, anyway=write_anyway)
            how: dict[str, Any] = {"strategy": result.strategy, "paths": result.paths}
            how["options"] = list(map(str, result.options))
            _write_json(stats, reports.totals(result, scored) | (how if result.strategy else {}))
            if write_options:
                save_options(write_options, result.options, domain.name)

    model, scheduler = verbs._in_use(model, settings.pop("templates")), settings.pop("scheduler")
    result = verbs._search("run", model, data, scheduler, settings, write)[1]
    if domain.weights is not None or domain.report:
        piped = any(is_stream(Path(each)) for each in (output, stats) if each)
        reports.print_run(result, domain, to_stderr=piped)


def _is_scored(domain: Domain, settings: dict[str, Any]) -> bool:
    budgets = {"seconds", "work"} - {each.name for each in domain.settings}
    return domain.weights is not None or any(settings.get(name) for name in budgets)


def _evaluate(
    domain: Domain, /, data: str, as_json: bool, trace: str | None, **settings: Any
) -> None:
    model = _load(domain, [data], settings, as_json=trace)
    result = verbs.evaluate(model, data, trace=trace is not None, **settings)
    if trace:
        with replacing(trace) as draft:
            reports.write_trace(draft, result)
    totals = reports.totals(result, _is_scored(domain, settings))
    if as_json:
        click.echo(json.dumps(result.metrics | totals))
    else:
        reports.print_evaluation(result.metrics, totals)


def _sample(
    domain: Domain,
    /,
    data: str,
    output: str,
    stats: str | None,
    write_replace: bool = False,
    write_anyway: bool = False,
    **settings: Any,
) -> None:
    is_ours = all(each.name != "plot" for each in domain.settings)
    plot = settings.pop("plot", None) if is_ours else None
    model = _load(domain, [data], settings, output, plot, as_json=stats)
    with transaction(replace=write_replace):
        check_marginals(domain, Path(output))
    if plot:
        check_plot(plot)

    def write(posterior: Posterior) -> None:
        with transaction(replace=write_replace):
            posterior.write(output, anyway=write_anyway)
            _write_json(stats, reports.sampling_totals(posterior))
            if plot:
                posterior.plot(plot)

    model = verbs._in_use(model, settings.pop("templates"))
    posterior = verbs._sample(model, data, settings, write)
    piped = any(is_stream(Path(each)) for each in (output, stats) if each)
    reports.print_sampling(posterior, to_stderr=piped)


def _discover(
    domain: Domain, /, data: Sequence[str], output: str, everything: bool, **settings: Any
) -> None:
    saved = settings.pop("save_trajectories")
    model = _load(domain, data, settings, output, as_json=saved)
    check_kind(output, OPTIONS)
    if len(data) > 1:
        if any(each.name == "more" for each in domain.settings):
            raise InputError(f"The {domain} discovers from one file at a time. Give one.")
        settings["more"] = data[1:]
    # Ctrl-C ends the command too soon to write then, so each improvement is saved at once.
    if not is_stream(Path(output)) and all(each.name != "on_better" for each in domain.settings):
        settings["on_better"] = lambda best: best.save(output)
    discovery = verbs.discover(model, data[0], **settings)
    if interrupts.interrupted():
        raise KeyboardInterrupt
    with transaction():
        if saved:
            save_trajectories(saved, discovery.trajectories)
        discovery.save(output)
    reports.print_discovery(discovery, everything)


def _entrant(domain: Domain, data: str, text: str) -> dict[str, Any]:
    """Read one entrant's flags, as `run` would."""
    command = click.Command("--try", params=flags.racing(domain), add_help_option=False)
    try:
        given = command.make_context("--try", [*shlex.split(text), "--", data]).params
    except (ValueError, click.ClickException) as error:
        cause = error.format_message() if isinstance(error, click.ClickException) else f"{error}."
        raise InputError(f"--try '{text}': {cause}") from None
    return {name: value for name, value in given.items() if name != "data"}


def _race(
    domain: Domain,
    /,
    data: str,
    as_json: bool,
    race_tries: Sequence[str] = (),
    race_seeds: int = 5,
    race_plot: str | None = None,
    **settings: Any,
) -> None:
    model = _load(domain, [data], settings, race_plot)
    if race_plot:
        check_plot(race_plot)
    entrants = {text or "as given": _entrant(domain, data, text) for text in ("", *race_tries)}
    found = verbs.race(model, data, entrants, seeds=race_seeds, **settings)
    if race_plot:
        found.plot(race_plot)
    if as_json:
        click.echo(json.dumps(found.table))
    else:
        reports.print_race(found)


def domain_group(domain: Domain) -> click.Group:
    def command(verb: Any, text: str, example: str, *params: click.Parameter) -> click.Command:
        name = verb.__name__.lstrip("_")
        return click.Command(
            name,
            callback=noting_reads()(functools.partial(verb, domain)),
            params=list(params),
            help=text,
            epilog=f"Example: saltus {domain.name} {name} DATA {example}",
        )

    is_known = domain.weights is not None
    model = "" if is_known else "--model model.saltus "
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
        ),
        command(
            _run,
            "Search for the best state." if is_known else "Apply a model to new data.",
            "--seconds 5 -o OUT" if is_known else f"{model}-o OUT",
            flags.output("the result"),
            *flags.applying(domain, "run"),
            flag("--stats", "Write the search's totals, as JSON.", "FILE"),
            *flags.yielding(
                domain, flag("--save-options write_options", "Write the options in use.", "FILE")
            ),
            *flags.writing(domain, "a state that breaks a hard constraint"),
        ),
        command(
            _evaluate,
            "Apply a model to labelled data, and measure the result.",
            f"{model}--json",
            *flags.applying(domain, "evaluate"),
            flag("--json as_json", "Print one JSON object.", is_flag=True),
            flag("--trace", "Write a JSON line for each accepted move.", "FILE"),
        ),
        command(
            _discover,
            "Find options: chains of moves that speed up the search.",
            f"{model}-o options.json",
            flags.output("the options"),
            *flags.searching(domain, "discover"),
            *flags.discovering(domain),
            flag("--all everything", "List every candidate.", is_flag=True),
        ),
        command(
            _sample,
            "Draw from the model's distribution, and write the marginals.",
            f"{model}--seconds 5 -o OUT.csv",
            flags.output("the marginals"),
            *flags.sampling(domain),
            *flags.writing(domain, "marginals that cannot be trusted"),
        ),
        command(
            _race,
            "Compare moves, options or settings over seeds, at equal budgets.",
            f"{model}--try '--options none' --seconds 1 --plot race.png",
            flags.model(domain),
            *flags.racing(domain),
            *flags.yielding(
                domain,
                flag(
                    "--try race_tries",
                    "Flags of one more entrant, in quotes.",
                    "FLAGS",
                    multiple=True,
                ),
                flag(
                    "--seeds race_seeds",
                    "Runs of each. Default: 5.",
                    "N",
                    type=flags.POSITIVE,
                    default=5,
                ),
                flag(
                    "--plot race_plot", "Draw score against seconds, as .png, .svg or .pdf.", "FILE"
                ),
            ),
            flag("--json as_json", "Print the table as JSON.", is_flag=True),
        ),
    ]
    commands = commands if domain.metric else commands[1:]  # there is nothing to learn from
    example = f"Example: saltus {domain.name} {commands[0].name} --help"
    return click.Group(domain.name, commands, help=domain.summary, epilog=example)

"""The flags that the verbs share."""

from typing import Any

import click

from saltus.discovery.plan import METHODS
from saltus.moves.mix import MIXES
from saltus.parts.domain import Domain
from saltus.parts.setting import Setting

COUNT, POSITIVE = click.IntRange(min=0), click.IntRange(min=1)
AMOUNT = click.FloatRange(min=0, min_open=True)


def flag(names: str, text: str, metavar: str | None = None, **more: Any) -> click.Option:
    return click.Option(names.split(), help=text, metavar=metavar, **more)


def output(what: str) -> click.Option:
    return flag("-o --output", f"Where to write {what}.", "FILE", required=True)


def model(domain: Domain) -> click.Option:
    if domain.weights is not None:
        return flag("--model", "A trained model. Default: the domain's own weights.", "FILE")
    if domain.shipped_model is None:
        return flag("--model", "A trained model.", "FILE", required=True)
    return flag("--model", "A trained model. Default: the one shipped.", "FILE")


def _own(setting: Setting) -> click.Option:
    # A name such as `lambda_` needs its underscore in Python only.
    names = f"--{setting.name.rstrip('_').replace('_', '-')} {setting.name}"
    if setting.convert is bool:
        return flag(names, setting.help, default=None, is_flag=True)
    return flag(names, setting.help, type=setting.convert)


def yielding(domain: Domain, *flags: click.Option) -> list[click.Parameter]:
    """Return those of the core's later flags whose names the domain has not taken."""
    own = list(map(_own, domain.settings))
    taken = {name for each in own for name in (each.name, *each.opts)}
    return [each for each in flags if not taken & {each.name, *each.opts}]


def writing(domain: Domain, unsound: str) -> list[click.Parameter]:
    return yielding(
        domain,
        flag("--replace write_replace", "Replace a database's table of that name.", is_flag=True),
        flag("--anyway write_anyway", f"Write even {unsound}.", is_flag=True),
    )


def _reading(domain: Domain, verb: str) -> list[click.Parameter]:
    return [
        click.Argument(["data"], nargs=-1 if verb == "discover" else 1, required=True),
        *(_own(each) for each in domain.settings if each._serves(verb)),
        flag("--seed", "The same seed gives the same result. Default: 0.", "N", type=COUNT),
    ]


def _start(domain: Domain, verb: str) -> click.Option:
    names = list(domain.starts)
    if domain.read_state and verb == "run":
        text = f"The state to start from: {', '.join(names)}, or an earlier output."
        return flag("--start", text, "NAME|FILE")
    return flag("--start", "The state to start from.", type=click.Choice(names))


def common(domain: Domain, verb: str) -> list[click.Parameter]:
    return [
        *_reading(domain, verb),
        flag("--workers", "Threads for bulk work, and chains under a budget.", "N", type=POSITIVE),
        flag("--samples", "Make exactly this many samples.", "N", type=COUNT),
        flag("--proposers", "Proposers to use, with commas.", "NAMES"),
        flag("--options", "An options file to use, or 'none'.", "FILE"),
        flag("--mappings", "Mappings that options may use. Default: all.", "NAMES"),
        _start(domain, verb),
        flag("--mix", "How to pick the next move.", type=click.Choice(MIXES)),
        flag("--metric", "The metric to learn from, trace or race to.", "NAME"),
    ]


def searching(domain: Domain, verb: str) -> list[click.Parameter]:
    levels: dict[str, Any] = {"flag_value": False, "default": None, "hidden": not domain.levels}
    return [
        model(domain),
        *common(domain, verb),
        flag("--max-samples", "Stop here, if the search has not converged.", "N", type=COUNT),
        flag("--search", "The search or the strategy to use.", "NAME"),
        flag(
            "--temperature",
            "Hold the temperature here or, under a budget, start from it.",
            "T",
            type=float,
        ),
        flag("--templates", "Use only these of the model's templates.", "NAMES"),
        *yielding(
            domain,
            flag("--work", "Use up this much work, in each search.", "N", type=AMOUNT),
            flag("--no-levels levels", "Search no coarser levels.", **levels),
        ),
    ]


def applying(domain: Domain, verb: str) -> list[click.Parameter]:
    return [
        *searching(domain, verb),
        flag("--time-limit", "Stop searching after this long.", "SECONDS", type=AMOUNT),
        *yielding(domain, flag("--seconds", "Search for this long.", "S", type=AMOUNT)),
        *yielding(domain, flag("--heat", "Multiply the fitted temperature.", "X", type=AMOUNT)),
        *yielding(domain, flag("--ban", "Undo no move for so many turns.", "N", type=COUNT)),
        flag("--until", "Stop once the metric, or else the score, reaches this.", "X", type=float),
        flag("--scheduler", "Search shards, or under a budget chains, on a cluster.", "ADDRESS"),
    ]


def racing(domain: Domain) -> list[click.Parameter]:
    """Return the flags of `run` that a search under a budget heeds."""
    steady = ("model", "samples", "max_samples", "scheduler", "metric", "until")
    unheeded = {*steady, "time_limit", *(each.name for each in domain.settings if each.writes)}
    return [each for each in applying(domain, "run") if each.name not in unheeded]


def sampling(domain: Domain) -> list[click.Parameter]:
    starts = click.Choice(list(domain.starts))
    return [
        model(domain),
        *_reading(domain, "sample"),
        *yielding(
            domain,
            flag("--seconds", "Sample for this long, all chains together.", "S", type=AMOUNT),
            flag("--draws", "Make this many draws in each chain.", "N", type=POSITIVE),
            flag("--chains", "Independent chains. Default: 4.", "N", type=POSITIVE),
            flag("--warmup", "Share of the budget for warm-up. Default: 0.2.", "X", type=float),
            flag("--thin", "Sweeps from one draw to the next. Default: 1.", "N", type=POSITIVE),
            flag(
                "--rungs", "Temperatures; 1 for no tempering. Default: adapt.", "N", type=POSITIVE
            ),
            flag("--plot", "Draw the chains' traces, as .png, .svg or .pdf.", "FILE"),
        ),
        flag("--temperature", "Sample from exp(score / T). Default: 1.", "T", type=AMOUNT),
        flag("--workers", "Threads. Default: one for each core.", "N", type=POSITIVE),
        flag("--proposers", "Exact proposers to use, with commas.", "NAMES"),
        flag("--options", "Refused, with the reason, unless 'none'.", "FILE", hidden=True),
        flag("--start", "Start here, in place of an annealed state.", type=starts),
        flag("--templates", "Use only these of the model's templates.", "NAMES"),
        flag("--stats", "Write the totals and diagnostics, as JSON.", "FILE"),
    ]


def discovering(domain: Domain) -> list[click.Parameter]:
    return [
        flag("--method", "Default: closed-loop.", type=click.Choice(METHODS)),
        flag("--runs", "Searches to record, a round.", "N", type=POSITIVE),
        flag("--rounds", "Rounds of the closed loop, at most.", "N", type=POSITIVE),
        *yielding(
            domain,
            flag("--seconds", "The time that the options will be run for.", "S", type=AMOUNT),
            flag("--effort", "Spend about so many searches' budgets.", "N", type=AMOUNT),
        ),
        flag("--time-limit", "Stop after this long, with the best so far.", "SECONDS", type=AMOUNT),
        flag("--scheduler", "Race the candidates on a cluster.", "ADDRESS"),
        flag("--max-length", "Moves in the longest chain. Default: 4.", "N", type=int),
        flag("--threshold", "The least savings that an option needs.", "X", type=float),
        flag("--tail", "Weigh moves by their lateness to this power.", "X", type=float),
        flag("--target", "Share of the limit to race to. Default: 0.95.", "X", type=float),
        flag("--learner", "The learner of the loops' policies. Default: direct-search.", "NAME"),
        flag("--trajectories", "Read trajectories, as JSON lines.", "FILE"),
        flag("--save-trajectories", "Write the trajectories, as JSON lines.", "FILE"),
    ]

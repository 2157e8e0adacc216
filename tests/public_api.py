"""Lists the public API as one fact a line. `python tests/public_api.py` adds new ones to api.txt.

A compatible change, such as a new optional keyword, only adds lines.
"""

import ast
import inspect
import re
import textwrap
from importlib.metadata import metadata
from pathlib import Path

import attrs
import click

import saltus
import saltus_coref
import saltus_cp
import saltus_devkit
import saltus_formats
import saltus_mrf
import saltus_parsing
from saltus.cli.main import launcher
from saltus.discovery.plan import Plan
from saltus.hooks import specs
from saltus.hooks.loading import Entry
from saltus.parts.setting import RESERVED
from saltus.sampling.plan import SamplingPlan
from saltus.search.settings import SearchSettings
from saltus_coref.deduplication.settings import Settings
from saltus_coref.domain import instance as records
from saltus_segmentation import instance

SNAPSHOT = Path(__file__).with_name("api.txt")
MODULES = (
    saltus,
    saltus_coref,
    saltus_cp,
    saltus_devkit,
    saltus_formats,
    saltus_mrf,
    saltus_parsing,
)
# Only saltus makes these, so their constructors are private.
GIVEN = "Candidate Chain Discovery Features Link Move Outcome Result Training Trajectory Executor"
GIVEN += " Posterior Constituent Race Action Loop Rater Struct Sampling Scorer Search State"
KEYWORDS = {
    "a search": SearchSettings,
    "discover": Plan,
    "sample": SamplingPlan,
    "dedupe": Settings,
}
INSTANCES = {
    "coref": (records.Instance, "clusters pairs texts table entities start matching"),
    "segmentation": (
        instance.Instance,
        "segments labels label_count strings start string emphasis truth",
    ),
}


def assigned(kind):
    """Yield the attributes that a class sets on `self`."""
    if kind.__module__.startswith("saltus"):
        for node in ast.walk(ast.parse(textwrap.dedent(inspect.getsource(kind)))):
            match node:
                case ast.Attribute(ast.Name("self"), name, ast.Store()):
                    yield name


def members(kind):
    names = set(dir(kind)) - set(dir(tuple if issubclass(kind, tuple) else kind.__mro__[-1]))
    for base in kind.__mro__:
        names |= set(vars(base).get("__annotations__", ()))
        names |= set(assigned(base))
    special = ("__len__", "__iter__", "__getitem__", "__setitem__")
    return sorted(n for n in names if n.isidentifier() and (n[0] != "_" or n in special))


def signature(name, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    required = [p.name for p in parameters if p.default is p.empty and "VAR" not in p.kind.name]
    yield f"{name} requires ({', '.join(required)})"
    for at, each in enumerate(p for p in parameters if p.name[0] != "_"):
        shown = str(each.replace(annotation=each.empty))
        if not isinstance(each.default, bool | int | float | str | None):
            shown = shown.partition("=")[0]
        yield f"{name} takes {shown}" + f" in place {at}" * ("POSITIONAL_OR" in each.kind.name)


def python_facts():
    yield f"saltus.__version__ is a {type(saltus.__version__).__name__}"
    for module in MODULES:
        for short in module.__all__:
            thing, name = getattr(module, short), f"{module.__name__}.{short}"
            yield name
            if inspect.isfunction(thing):
                yield from signature(name, thing)
            elif inspect.isclass(thing) and not issubclass(thing, Exception):
                yield from () if short in GIVEN.split() else signature(name, thing)
                for member in members(thing):
                    yield f"{name}.{member}"
                    value = getattr(thing, member, None)
                    if inspect.isfunction(value) or inspect.ismethod(value):
                        yield from signature(f"{name}.{member}", value)
    # These need extras, so they are not in `__all__`. Their other members are inherited.
    yield from signature("saltus_mrf.SaltusSampler", saltus_mrf.SaltusSampler)
    yield from signature("saltus_mrf.SaltusSampler.sample", saltus_mrf.SaltusSampler.sample)
    yield from signature("saltus_cp.CPM_saltus", saltus_cp.CPM_saltus)
    yield from signature("saltus_cp.CPM_saltus.solve", saltus_cp.CPM_saltus.solve)
    yield from (f"an installed entry has {each}" for each in members(Entry))
    for user, kind in KEYWORDS.items():
        yield from (
            f"{user} takes {each.name}={each.default!r}"
            for each in attrs.fields(kind)
            if each.name[0] != "_"
        )
    for domain, (kind, names) in INSTANCES.items():
        yield from (f"the instance of {domain} has {n}" for n in names.split() if hasattr(kind, n))


def plugin_facts():
    yield f"the reserved settings are {' '.join(sorted(RESERVED))}"
    for hook, kind in specs.GIVES.items():
        arguments = ", ".join(inspect.signature(getattr(specs, hook)).parameters)
        yield f"hook {hook}({arguments}) gives {kind.__name__}"
    for entry in saltus.installed():
        if entry.package != "saltus" or entry.kind == "command":
            continue
        part = entry.part
        yield (
            f"{part}" + f" of ({', '.join(part.arguments)})"
            if entry.kind == "proposer"
            else f"{part}"
        )
        if entry.kind == "domain":
            yield from (f"{part} takes {each.name}" for each in part.settings)
            yield from (f"{part} has the search {each}" for each in part.searches)
    yield from (f"extra {each}" for each in metadata("saltus").get_all("Provides-Extra"))


def command_facts(command=launcher, name="saltus"):
    arguments = [p for p in command.params if isinstance(p, click.Argument)]
    required = sorted(p.opts[-1] for p in command.params if p.required and p not in arguments)
    shown = [p.name.upper() + "..." * (p.nargs < 0) + "?" * (not p.required) for p in arguments]
    yield " ".join(["$", name, *shown, *required])
    for flag in (p for p in command.params if p not in arguments and not p.hidden):
        values = getattr(flag.type, "choices", None) or ["VALUE" + "..." * flag.multiple]
        for spelling in flag.opts:
            for value in [""] if flag.is_flag else values:
                yield f"$ {name} {spelling} {value}".rstrip()
    if isinstance(command, click.Group):
        context = click.Context(command)
        others = {each.name for each in saltus.installed() if each.package != "saltus"}
        for word in sorted(set(command.list_commands(context)) - others):
            yield from command_facts(command.get_command(context, word), f"{name} {word}")


def facts():
    return {*python_facts(), *plugin_facts(), *command_facts()}


def demands(line):
    """Split a line into its subject and what it requires of a caller, if it is such a line."""
    if found := re.fullmatch(r"(.*) requires \((.*)\)", line):
        return (found[1], "requires"), set(found[2].split(", ")) - {""}
    if found := re.fullmatch(r"(\$ .* [A-Z]+)(?:\.\.\.)?((?: --[\w-]+)*)", line):
        return found[1], {*found[2].split(), *(() if "..." in line else ["only one"])}
    if found := re.fullmatch(r"(.* takes \w+)(=None)?( in place \d+)?", line):
        return (found[1], found[3]), set() if found[2] else {"a value"}
    return line, set()


def is_now_any_value(line, now):
    """A flag that took one of a few names may come to take any."""
    flag = re.fullmatch(r"(\$ .* --[\w-]+) \S+", line)
    return flag is not None and f"{flag[1]} VALUE" in now


def lost():
    """Return the recorded lines that no longer hold. To require less is no break."""
    lines = facts()
    now = [demands(line) for line in lines]
    return sorted(
        line
        for line in recorded() - lines
        if not is_now_any_value(line, lines)
        for subject, required in [demands(line)]
        if not any(each == subject and needs <= required for each, needs in now)
    )


def recorded():
    return set(SNAPSHOT.read_text("utf-8").splitlines())


if __name__ == "__main__":
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(facts() | recorded())), "utf-8")

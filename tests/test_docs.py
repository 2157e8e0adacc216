import inspect
import io
import re
import runpy
import shlex
import types
from pathlib import Path

import attrs
import click
import pytest

import saltus
import saltus_cp
import saltus_devkit
import saltus_formats
from saltus.cli.main import launcher
from saltus.hooks import loading, specs
from test_install import PAGES as INSTALLED

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")])
TEXT = {str(page.relative_to(ROOT)): page.read_text("utf-8") for page in PAGES}
REFERENCE = TEXT["docs/hooks.md"] + TEXT["docs/api.md"] + TEXT["docs/expressions.md"]
PUBLIC = [
    (m, name) for m in (saltus, saltus_cp, saltus_devkit, saltus_formats) for name in m.__all__
]


def python_blocks(page):
    return re.findall(r"^```python\n(.*?)^```", TEXT[page], re.S | re.M)


def commands_on(page):
    """Return what is piped to each saltus command, and its arguments."""
    return re.findall(r"^\$ (?:echo (\w+) \| )?saltus (.*)", TEXT[page], re.M)


def mentioned(name, text):
    return any(re.search(rf"\b{name}\b", span) for span in re.findall(r"`([^`\n]+)`", text))


@pytest.mark.parametrize("hook", specs.GIVES)
def test_each_hook_has_a_section_and_an_example(hook):
    assert f"## `{hook}`" in TEXT["docs/hooks.md"]
    assert any(f"def {hook}()" in block for block in python_blocks("docs/hooks.md"))


@pytest.mark.parametrize(("module", "name"), PUBLIC, ids=[name for _, name in PUBLIC])
def test_each_public_name_and_its_members_are_documented(module, name):
    thing = getattr(module, name)
    assert inspect.getdoc(thing) and mentioned(name, REFERENCE)
    if inspect.isclass(thing):
        own = {*vars(thing), *(attrs.fields_dict(thing) if attrs.has(thing) else ())}
        members = [each for each in own if each.isidentifier() and not each.startswith("_")]
        assert [each for each in members if not mentioned(each, REFERENCE)] == []


def commands(group, context):
    for name in group.list_commands(context):
        yield (command := group.get_command(context, name))
        if isinstance(command, click.Group):
            yield from commands(command, context)


def test_each_command_has_an_example_and_each_flag_is_documented():
    for command in commands(launcher, click.Context(launcher)):
        assert "Example: saltus" in command.epilog
        for flag in (p.opts[-1] for p in command.params if isinstance(p, click.Option)):
            assert flag in TEXT["docs/command-line.md"]


@pytest.mark.parametrize(
    "page", [p for p in TEXT if python_blocks(p) and not re.search("tutorial|gallery", p)]
)
def test_the_python_on_a_page_runs(page, tmp_path, monkeypatch):
    """A page is one module. Its hooks count as installed from the block that defines them."""
    monkeypatch.chdir(tmp_path)
    for name in ("docs", "plugins"):
        (tmp_path / name).symlink_to(ROOT / name)
    module = types.ModuleType("page")
    for block in python_blocks(page):
        with saltus.using(*loading._parts_of(module)):
            exec(block, vars(module))
    assert re.search(r"^(import|from) saltus", "".join(python_blocks(page)), re.M)


@pytest.mark.parametrize("page", [p for p in TEXT if commands_on(p) and p not in INSTALLED])
def test_the_commands_that_the_fresh_install_leaves_out_run(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "docs").symlink_to(ROOT / "docs")
    for typed, command in commands_on(page):
        monkeypatch.setattr("sys.stdin", io.StringIO(f"{typed}\n"))
        status, _, errors = cli("", *shlex.split(command))
        assert status == 0, errors


@pytest.mark.parametrize("number", range(4))
def test_each_example_of_the_gallery_is_short_and_runs_by_itself(number):
    block = python_blocks("docs/gallery.md")[number]
    assert len(block.splitlines()) < 30 and "assert" in block
    exec(block, {})


def test_the_tutorial_quotes_its_plugin_exactly():
    source = "".join(path.read_text() for path in (ROOT / "docs/tutorial").glob("*.py"))
    blocks = python_blocks("docs/tutorial/README.md")
    assert blocks and all(block in source for block in blocks)


def test_the_tutorials_club_is_told_apart_only_by_both_domains(monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["factions.py", str(ROOT / "docs/examples/karate.csv")])
    runpy.run_path(str(ROOT / "docs/tutorial/factions.py"))
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert [row[3] for row in rows] == ["33"] * 3
    assert [row[2] for row in rows[1:]] == ["18"] * 2  # from the two leaders, mrf alone is enough


@pytest.mark.parametrize("page", TEXT)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", TEXT[page]):
        path = (ROOT / page).parent / target if target else ROOT / page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    assert [p for p in TEXT if p != "README.md" and f"({p})" not in TEXT["README.md"]] == []


def test_the_files_that_the_papers_are_mapped_to_exist():
    roots = [ROOT / "core/saltus", ROOT / "plugins/parsing/saltus_parsing", *ROOT.glob("plugins/*")]
    paths = re.findall(r"`(\w+/[\w/.]*)`", TEXT["docs/papers.md"])
    assert paths and [p for p in paths if not any((root / p).exists() for root in roots)] == []

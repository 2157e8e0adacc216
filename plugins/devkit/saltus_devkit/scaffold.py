"""Writes a new plugin package from a skeleton."""

import importlib.util
import re
from importlib import resources
from pathlib import Path
from string import Template

import saltus

_TRAIN = "saltus coref train $sample --truth cluster -o model.saltus"
_MODEL = "$sample --truth cluster --model model.saltus"
WITH_DOMAIN = ("domain", "structure")  # the kinds whose package has a domain of its own
USAGE = {
    "domain": (
        "saltus $name run $sample -o levels.txt",
        "saltus $name discover $sample -o options.json",
        'saltus $name race $sample --seconds 0.05 --try "--options options.json"',
        "# With labels, the weights can be learned instead:",
        "saltus $name train labelled.txt -o model.saltus",
        "saltus $name evaluate labelled.txt --model model.saltus",
    ),
    "structure": ("saltus $name run $sample --size 5 -o chosen.txt",),
    "strategy": (_TRAIN, f"saltus coref evaluate {_MODEL} --work 200000 --search $name"),
    "proposer": (_TRAIN, f"saltus coref evaluate {_MODEL} --proposers $name,merge-entities"),
    "mapping": (_TRAIN, f"saltus coref discover {_MODEL} --mappings $name -o options.json"),
    "template": (
        f"{_TRAIN} --templates pairwise-affinity,$name",
        f"saltus coref evaluate {_MODEL}",
    ),
    "learner": (f"{_TRAIN} --learner $name", f"saltus coref evaluate {_MODEL}"),
    "metric": (_TRAIN, f"saltus coref evaluate {_MODEL} --metric $name"),
}


def create(folder: Path, kind: str) -> None:
    """Write the package as `folder`, whose name becomes the package's and the part's."""
    package = folder.name
    name = re.sub(r"^saltus[-_]", "", package)
    module = "saltus_" + name.lower().replace("-", "_")
    _check(folder, kind, name, module)
    sample = "sample.txt" if kind in WITH_DOMAIN else "sample.csv"
    words = {"package": package, "name": name, "module": module, "kind": kind, "sample": sample}
    words["usage"] = Template("\n".join(USAGE[kind])).substitute(words)
    files = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        sample: sample,
        f"{module}/__init__.py": f"{kind}.py",
        f"tests/test_{module}.py": "test_domain.py" if kind == "domain" else "test_part.py",
    }
    if kind == "domain":
        files["labelled.txt"] = "labelled.txt"
    skeletons = resources.files("saltus_devkit") / "skeletons"
    with saltus.replacing(folder, folder=True) as draft:
        for target, source in files.items():
            text = (skeletons / f"{source}.in").read_text("utf-8")
            (path := draft / target).parent.mkdir(exist_ok=True)
            path.write_text(Template(text).substitute(words), "utf-8")


def _check(folder: Path, kind: str, name: str, module: str) -> None:
    if not re.fullmatch(r"[A-Za-z]([A-Za-z0-9_-]*[A-Za-z0-9])?", name):
        raise saltus.InputError(
            f"'{folder.name}' cannot name a plugin. Start with a letter, and use only letters, "
            "digits, '-' and '_'."
        )
    if folder.exists():
        raise saltus.InputError(f"{folder} already exists. Choose another name, or remove it.")
    rivals = (kind, "domain", "command") if kind in WITH_DOMAIN else (kind,)
    taken = {e.name.split()[0] for e in saltus.installed() if e.kind in rivals} | {"saltus"}
    if name in taken or importlib.util.find_spec(module):
        raise saltus.InputError(
            f"An installed plugin already uses the name '{name}'. Choose another."
        )

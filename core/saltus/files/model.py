"""A trained model, and its file: a zip of `manifest.json` and `.npy` arrays, with no pickle."""

import io
import json
import math
import tokenize
import zipfile
import zlib
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import attrs
import numpy as np

from saltus.compiler.layout import Array
from saltus.errors import InputError
from saltus.files import documents
from saltus.files.documents import field
from saltus.files.drafts import replacing
from saltus.files.option_trees import saved_option, step_to_json
from saltus.files.reading import FilePath, read_bytes
from saltus.moves.option import Option
from saltus.parts.domain import Domain
from saltus.parts.schedule import Schedule
from saltus.summaries import html_table

VERSION = 3
MAX_BYTES = 2**31  # unpacked
_FIX = "Train the model again, or get a whole copy."


def _installed(name: str) -> Domain | None:
    from saltus.hooks.registry import find  # which imports this package

    try:
        return find(Domain, name)
    except InputError:  # running the model will say that its domain is missing
        return None


def _of_domain(model: "Model") -> Schedule:
    domain = _installed(model.domain)
    return domain.schedule if domain else Schedule()


@attrs.frozen(eq=False)
class Model:
    """The parts that a model uses and their fitted state. `weights` is keyed by template."""

    domain: str
    weights: Mapping[str, Array] = attrs.field(repr=lambda weights: repr(list(weights)))
    proposers: tuple[str, ...]
    options: tuple[Option, ...] = attrs.field(default=(), kw_only=True)
    settings: Mapping[str, Any] = attrs.field(factory=dict, kw_only=True)  # JSON values and arrays
    schedule: Schedule = attrs.field(
        default=attrs.Factory(_of_domain, takes_self=True), kw_only=True
    )
    learner: str = attrs.field(default="", kw_only=True)
    search: str = attrs.field(default="metropolis", kw_only=True)
    name: str = attrs.field(default="the model", kw_only=True)  # what messages call it

    def _repr_html_(self) -> str:
        rows = [("template", f"{name}, of size {len(w):,}") for name, w in self.weights.items()]
        rows += [
            ("proposers", ", ".join(self.proposers)),
            *(("option", str(e)) for e in self.options),
        ]
        rows += [("learner", self.learner)] * bool(self.learner) + [("search", self.search)]
        return html_table(f"A model of {self.domain}", rows)

    def save(self, path: FilePath) -> None:
        """Write the model. Equal models give equal bytes."""
        fitted = {k: v for k, v in self.settings.items() if isinstance(v, np.ndarray)}
        arrays = {f"weights/{name}.npy": np.asarray(w, float) for name, w in self.weights.items()}
        arrays |= {f"settings/{name}.npy": array for name, array in fitted.items()}
        manifest = {
            "format": "saltus-model",
            "version": VERSION,
            "domain": self.domain,
            "learner": self.learner,
            "search": self.search,
            "schedule": attrs.asdict(self.schedule),
            "templates": list(self.weights),
            "proposers": list(self.proposers),
            "options": [step_to_json(option) for option in self.options],
            "settings": {k: v for k, v in self.settings.items() if k not in fitted},
            "arrays": {name: _described(each.shape, each.dtype) for name, each in arrays.items()},
        }
        members = {"manifest.json": json.dumps(manifest, indent=2).encode()}
        for name, array in arrays.items():
            np.save(buffer := io.BytesIO(), array, allow_pickle=False)
            members[name] = buffer.getvalue()
        with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
            for name, content in members.items():
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)

    @classmethod
    def load(cls, path: FilePath) -> "Model":
        """Read a model, or raise an InputError that says what is wrong with the file."""
        members = _unzip(path)
        manifest = documents.parse(members.get("manifest.json", b"null"), str(path), _FIX)
        documents.check_format(manifest, path, "model", VERSION)
        with documents.located(f"{path}: the model is damaged", _FIX):
            listed = field(manifest, "arrays", dict)
            arrays = {name: _array(name, members.get(name, b""), listed[name]) for name in listed}
            names = documents.names(manifest, "templates")
            weights = {name: _weights(name, arrays) for name in names}
            fitted = {
                name.removeprefix("settings/").removesuffix(".npy"): array
                for name, array in arrays.items()
                if name.startswith("settings/")
            }
            options = field(manifest, "options", list)
            saved = cls(
                domain=field(manifest, "domain", str),
                weights=weights,
                proposers=documents.names(manifest, "proposers"),
                options=tuple(saved_option(e, manifest["version"]) for e in options),
                settings=field(manifest, "settings", dict) | fitted,
                schedule=_schedule(field(manifest, "schedule", dict)),
                learner=field(manifest, "learner", str),
                search=field(manifest, "search", str),
                name=str(path),
            )
            return _upgraded(saved)


def _upgraded(model: Model) -> Model:
    """Let the domain rewrite what an earlier release saved, so that no other code meets it."""
    domain = _installed(model.domain)
    try:
        return domain.upgrade(model) if domain and domain.upgrade else model
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError("its settings do not fit each other") from error


def _unzip(path: FilePath) -> dict[str, bytes]:
    content = read_bytes(path)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise InputError(f"{path}: it unpacks to more than 2 GiB, the limit. {_FIX}")
            with ThreadPoolExecutor() as pool:  # zlib releases Python's lock
                names = archive.namelist()
                return dict(zip(names, pool.map(archive.read, names), strict=True))
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError):
        raise InputError(
            f"{path}: this is not a saltus model, or it is cut short. {_FIX}"
        ) from None


def _described(shape: tuple[int, ...], dtype: np.dtype[Any]) -> dict[str, Any]:
    return {"shape": list(shape), "dtype": dtype.str}


def _array(name: str, content: bytes, listed: Any) -> Array:
    try:
        stream = io.BytesIO(content)
        np.lib.format.read_magic(stream)
        shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
        if math.prod(shape) * dtype.itemsize > len(content):
            raise ValueError("numpy would allocate all that the header claims")
        array: Array = np.load(io.BytesIO(content), allow_pickle=False)
    except (ValueError, EOFError, SyntaxError, TypeError, tokenize.TokenError):
        raise InputError(f"the array {name} is missing or unreadable") from None
    if _described(shape, dtype) != listed:
        raise InputError(f"the array {name} has another shape or type than the manifest says")
    return array


def _weights(template: str, arrays: Mapping[str, Array]) -> Array:
    array = arrays.get(f"weights/{template}.npy", np.zeros(()))
    if array.ndim != 1 or array.dtype != np.float64 or np.isnan(array).any():
        raise InputError(f"the weights of '{template}' are not a list of numbers")
    return array


def _schedule(document: dict[str, Any]) -> Schedule:
    try:
        return Schedule(*(field(document, each.name, float) for each in attrs.fields(Schedule)))
    except ValueError as error:
        raise InputError(str(error)) from None

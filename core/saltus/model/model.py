"""A trained model, and its file: a zip of `manifest.json` and `.npy` arrays, with no pickle."""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from saltus.compiler.layout import Array
from saltus.errors import InputError
from saltus.files import FilePath, read_bytes, replacing
from saltus.model import documents
from saltus.model.documents import field
from saltus.model.option import Option
from saltus.model.schedule import Schedule

VERSION = 1
MAX_BYTES = 2**31  # unpacked
_FIX = "Train the model again, or get a whole copy."


@attrs.frozen(eq=False)
class Model:
    """The parts that a model uses and their fitted state. `weights` is keyed by template."""

    domain: str
    weights: Mapping[str, Array] = attrs.field(repr=lambda weights: repr(list(weights)))
    proposers: tuple[str, ...]
    options: tuple[Option, ...] = ()
    settings: Mapping[str, Any] = attrs.field(factory=dict)  # JSON values and arrays
    schedule: Schedule = attrs.field(factory=Schedule)
    learner: str = ""
    search: str = "metropolis"
    source: str = "the model"  # what error messages call it

    def save(self, path: FilePath) -> None:
        """Write the model. Equal models give equal bytes."""
        fitted = {k: v for k, v in self.settings.items() if isinstance(v, np.ndarray)}
        manifest = {
            "format": "saltus-model",
            "version": VERSION,
            "domain": self.domain,
            "learner": self.learner,
            "search": self.search,
            "schedule": attrs.asdict(self.schedule),
            "templates": list(self.weights),
            "proposers": list(self.proposers),
            "options": [documents.option_to_json(option) for option in self.options],
            "settings": {k: v for k, v in self.settings.items() if k not in fitted},
            "arrays": list(fitted),
        }
        members = {"manifest.json": json.dumps(manifest, indent=2).encode()}
        for folder, arrays in (("weights", self.weights), ("settings", fitted)):
            for name, array in arrays.items():
                np.save(buffer := io.BytesIO(), array, allow_pickle=False)
                members[f"{folder}/{name}.npy"] = buffer.getvalue()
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
            weights = _arrays(members, "weights", documents.names(manifest, "templates"))
            for name, array in weights.items():
                if array.ndim != 1 or array.dtype != np.float64 or not np.isfinite(array).all():
                    raise InputError(f"the weights of '{name}' are not a list of finite numbers")
            fitted = _arrays(members, "settings", documents.names(manifest, "arrays"))
            return cls(
                domain=field(manifest, "domain", str),
                weights=weights,
                proposers=documents.names(manifest, "proposers"),
                options=tuple(map(documents.option_from_json, field(manifest, "options", list))),
                settings=field(manifest, "settings", dict) | fitted,
                schedule=_schedule(field(manifest, "schedule", dict)),
                learner=field(manifest, "learner", str),
                search=field(manifest, "search", str),
                source=str(path),
            )


def _unzip(path: FilePath) -> dict[str, bytes]:
    content = read_bytes(path)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise InputError(f"{path}: it unpacks to more than 2 GiB, the limit. {_FIX}")
            return {name: archive.read(name) for name in archive.namelist()}
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError):
        raise InputError(
            f"{path}: this is not a saltus model, or it is cut short. {_FIX}"
        ) from None


def _arrays(members: dict[str, bytes], folder: str, names: tuple[str, ...]) -> dict[str, Array]:
    arrays = {}
    for name in names:
        try:
            content = members[f"{folder}/{name}.npy"]
            stream = io.BytesIO(content)
            np.lib.format.read_magic(stream)
            shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
            if math.prod(shape) * dtype.itemsize > len(content):
                raise ValueError("numpy would allocate all that the header claims")
            arrays[name] = np.load(io.BytesIO(content), allow_pickle=False)
        except (KeyError, ValueError, EOFError):
            raise InputError(f"the array '{name}' is missing or unreadable") from None
    return arrays


def _schedule(document: dict[str, Any]) -> Schedule:
    try:
        return Schedule(*(field(document, each.name, float) for each in attrs.fields(Schedule)))
    except ValueError as error:
        raise InputError(str(error)) from None

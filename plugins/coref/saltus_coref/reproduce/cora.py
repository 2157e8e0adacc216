"""The 1,295 Cora citations: from a file, or downloaded from their pinned origin."""

import contextlib
import csv
import hashlib
import http.client
import os
import urllib.request
from pathlib import Path

import saltus
from saltus import InputError
from saltus_coref.domain.examples import Record
from saltus_formats import read_table, read_text

# Labelled by McCallum's Cora project; labels corrected by Marchant, Rubinstein and Steorts.
URL = (
    "https://raw.githubusercontent.com/ngmarchant/exchanger-experiments/"
    "f47274155dd1cd2ec888751d5a65df13b9acd3c4/datasets/cora.arff.gz"
)
SHA256 = "05164ef1c2a0a1143cb48078578d9bb5e46c627472bccf8db33fd577b2c0b01b"
MAX_BYTES = 2**20
ORDER = "author title editor venue volume institution publisher address pages month year note"
_FIX = "Try again, or fetch the file yourself and pass it with --data."


def load(path: Path | None) -> list[Record]:
    """Read the original ARFF, or a table (or a folder's records.csv) with `cluster` and `text`."""
    path = path or download()
    path = path / "records.csv" if path.is_dir() else path
    if ".arff" in path.suffixes:
        return _read_arff(path)
    table = read_table(path)
    columns = table.column("cluster", "reproduce"), table.column("text", "reproduce")
    return [{"cluster": cluster, "text": text} for cluster, text in zip(*columns, strict=True)]


def download() -> Path:
    """Return the cached original, fetching it first if need be. SALTUS_CORA_URL names a mirror."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    path, url = home / "saltus" / "cora.arff.gz", os.environ.get("SALTUS_CORA_URL", URL)
    if path.is_file() and hashlib.sha256(saltus.read_bytes(path)).hexdigest() == SHA256:
        return path
    try:
        with urllib.request.urlopen(url, timeout=30) as response:
            content = response.read(MAX_BYTES)
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise InputError(f"{url}: cannot download Cora ({error}). {_FIX}") from None
    if hashlib.sha256(content).hexdigest() != SHA256:
        raise InputError(f"{url}: its sha256 is not that of the pinned file. {_FIX}")
    with contextlib.suppress(OSError):  # writing in it will say what is wrong
        path.parent.mkdir(parents=True, exist_ok=True)
    with saltus.replacing(path) as draft:
        draft.write_bytes(content)
    return path


def _read_arff(path: Path) -> list[Record]:
    head, _, body = read_text(path).partition("@data")
    try:
        columns = [line.split()[1] for line in head.splitlines() if line.startswith("@attribute")]
        cells = csv.reader(body.strip().splitlines(), skipinitialspace=True, escapechar="\\")
        rows = [dict(zip(columns, row, strict=True)) for row in cells]
        return [
            {
                "cluster": row["class"],
                "text": " ".join(" ".join(map(row.__getitem__, ORDER.split())).split()),
            }
            for row in rows
        ]
    except (ValueError, LookupError, csv.Error):
        raise InputError(
            f"{path}: this is not Cora's ARFF file. Leave out --data to download it."
        ) from None


def folds(records: list[Record]) -> list[tuple[list[Record], list[Record]]]:
    """Split three ways into (train, test), keeping each cluster whole, by a hash of its name."""
    fold = [int(hashlib.sha256(r["cluster"].encode()).hexdigest(), 16) % 3 for r in records]
    if len(set(fold)) < 3:
        raise InputError("The data have too few clusters for three folds. Pass Cora with --data.")
    placed = list(zip(records, fold, strict=True))
    return [
        ([r for r, at in placed if at != held], [r for r, at in placed if at == held])
        for held in range(3)
    ]

"""Rebuilds the English parser that ships with saltus.

    python plugins/parsing/train_english.py SHARED [OUTPUT]

It learns from the train splits of MASC, CRAFT and those genres of GUM whose text is CC BY, and
tunes its searches on their dev splits.
"""

import csv
import sys
from pathlib import Path

import attrs
import numpy as np

import saltus
import saltus_parsing
from saltus_formats import read_text

TARGET = Path(saltus_parsing.__file__).with_name("english.saltus")
GENRES = ("academic", "court", "interview", "news")
MASC_TIMES = 2  # it is small, and the only everyday English that people annotated
CRAFT_DEV_STEP = 4  # or its dev trees would outweigh the others
STEP = 2**-6  # the embedding is rounded to this, so that it packs well


def trees(folder: Path, split: str) -> list[str]:
    return read_text(folder / f"{split}.mrg.gz").splitlines()


def free_gum(folder: Path, split: str) -> list[str]:
    rows = csv.DictReader(read_text(folder / "documents.tsv").splitlines(), delimiter="\t")
    own = [row for row in rows if row["split"] == split]
    genres = [row["document"].split("_")[1] for row in own for _ in range(int(row["trees"]))]
    return [t for t, genre in zip(trees(folder, split), genres, strict=True) if genre in GENRES]


def packed(model: saltus.Model) -> saltus.Model:
    settings = dict(model.settings)
    settings["tagger.embedding"] = np.round(settings["tagger.embedding"] / STEP) * STEP + 0.0
    for name in ("lexicon.ratios", "pcfg.probabilities"):
        fraction, exponent = np.frexp(settings[name])
        settings[name] = np.ldexp(np.round(fraction * 128) / 128, exponent)
    return attrs.evolve(model, settings=settings)


def main(shared: Path, target: Path = TARGET) -> None:
    gum, masc, craft = (shared / "data/treebanks" / name for name in ("gum", "masc", "craft"))
    train = trees(craft, "train") + MASC_TIMES * trees(masc, "train") + free_gum(gum, "train")
    dev = trees(craft, "dev")[::CRAFT_DEV_STEP] + trees(masc, "dev") + free_gum(gum, "dev")
    packed(saltus.train("parsing", train, dev=dev, workers=1)).save(target)
    print(f"Wrote {target.name}, {target.stat().st_size:,} bytes, from {len(train):,} trees.")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))

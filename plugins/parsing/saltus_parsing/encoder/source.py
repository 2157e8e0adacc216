"""What a model records of the encoder that it was trained over."""

from collections.abc import Sequence
from typing import NamedTuple


class Source(NamedTuple):
    name: str  # on the model hub, or a folder
    layers: Sequence[int]
    checksum: int

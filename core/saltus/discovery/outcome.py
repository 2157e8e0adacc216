"""What discovery reports."""

import attrs

from saltus.discovery.ranking import Candidate
from saltus.discovery.transfer import save_options
from saltus.files.reading import FilePath
from saltus.inference.trajectory import Trajectory
from saltus.moves.option import Option


@attrs.frozen(eq=False)
class Discovery:
    """Every candidate, the kept ones first, and the trajectories that they came from.

    `effect` is the work to reach the target with the kept options over the work without them.
    `target` is that value of the metric. A race on the score gives the `gain` instead, in
    spreads over seeds. The paper's method measures none of these.
    """

    domain: str
    candidates: list[Candidate] = attrs.field(repr=False)
    options: tuple[Option, ...]
    trajectories: list[Trajectory] = attrs.field(repr=False)
    effect: float | None = None
    target: float | None = None
    gain: float | None = None

    def save(self, path: FilePath) -> None:
        """Write the kept options as an options file."""
        save_options(path, self.options, self.domain)

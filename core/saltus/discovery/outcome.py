"""What discovery reports."""

import attrs

from saltus.discovery.ranking import Candidate
from saltus.discovery.transfer import save_options
from saltus.files.reading import FilePath
from saltus.moves.option import Option
from saltus.search.trajectory import Trajectory
from saltus.summaries import html_table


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

    def _repr_html_(self) -> str:
        title = f"Kept {len(self.options)} of {len(self.candidates)} candidates for {self.domain}"
        if self.effect is not None:
            title += f", which take {self.effect:.0%} of the work"
        shown = self.candidates[: len(self.options) + 10]
        rows = [(each.option, each.count, each.verdict) for each in shown]
        return html_table(title, rows, ("option", "count", "verdict"))

    def save(self, path: FilePath) -> None:
        """Write the kept options as an options file."""
        save_options(path, self.options, self.domain)

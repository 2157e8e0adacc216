"""What discovery reports."""

from typing import Any

import attrs

from saltus.discovery.explanation import Effect, Explanation
from saltus.discovery.ranking import Candidate
from saltus.files.options_file import write_options
from saltus.files.reading import FilePath
from saltus.hooks.registry import find
from saltus.moves.option import Option
from saltus.parts.domain import Domain
from saltus.search.library import with_roles
from saltus.search.trajectory import Trajectory
from saltus.summaries import html_table


@attrs.frozen(eq=False)
class Discovery:
    """Every candidate, the kept ones first, and the trajectories that they came from.

    `effect` is the work to reach the target with the kept options over the work without them.
    `target` is that value of the metric. A race on the score gives the `gain` instead, in
    spreads over seeds. The paper's method measures none of these.

    A race on the score also gives the `settings` of a search that it recommends, with the
    proposers that those have `left_out`, and the settings of the `naive` moves at their best.
    `lead` is the gain over those in the score's own units or, if no option is kept, their gain
    over the defaults.
    """

    domain: str
    candidates: list[Candidate] = attrs.field(repr=False)
    options: tuple[Option, ...]
    trajectories: list[Trajectory] = attrs.field(repr=False)
    effect: float | None = None
    target: float | None = None
    gain: float | None = None
    lead: Effect | None = None
    left_out: tuple[str, ...] = ()
    settings: dict[str, Any] = attrs.field(
        default=attrs.Factory(lambda self: {"options": self.options}, takes_self=True), repr=False
    )
    naive: dict[str, Any] = attrs.field(factory=lambda: {"options": ()}, repr=False)
    explanations: tuple[Explanation, ...] = attrs.field(default=(), repr=False)

    def _repr_html_(self) -> str:
        title = f"Kept {len(self.options)} of {len(self.candidates)} candidates for {self.domain}"
        if self.effect is not None:
            title += f", which take {self.effect:.0%} of the work"
        shown = self.candidates[: len(self.options) + 10]
        rows = [(each.option, each.count, each.verdict) for each in shown]
        return html_table(title, rows, ("option", "count", "verdict"))

    def save(self, path: FilePath) -> None:
        """Write the kept options as an options file, with any heat and the moves left out."""
        content = with_roles(self.options, find(Domain, self.domain))
        advice = {"heat": self.settings.get("heat", 1.0), "left_out": self.left_out}
        write_options(path, attrs.evolve(content, **advice))

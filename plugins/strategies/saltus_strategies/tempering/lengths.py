"""How long the chains run when they were given no budget."""

from typing import Any

import attrs

DRAWN_VALUES = 200_000  # draws times variables, in a chain that was given no budget
DEFAULT_DRAWS = (100, 10_000)  # at least and at most
PLAIN_SLOWDOWN = 20  # parts in plain Python get so many times fewer
# Without a budget, the chains go on with so many times the draws until they agree, but for no
# more than so many samples in all, and so many draws each.
GROWTH, MOST_SAMPLES, MOST_DRAWS = 4, 600_000_000, 20_000_000
PLAIN_SAMPLES = 5_000_000  # the same, where a part is plain Python


def with_budget(plan: Any, size: int, compiled: bool) -> Any:
    if plan.seconds is not None or plan.draws is not None:
        return plan
    usual = min(DRAWN_VALUES // size, DEFAULT_DRAWS[1]) // (1 if compiled else PLAIN_SLOWDOWN)
    return attrs.evolve(plan, draws=max(usual, DEFAULT_DRAWS[0]))


def longer(plan: Any, samples: int, compiled: bool) -> Any:
    """Return the next plan of chains that have made so many samples, or None at the cap."""
    draws = GROWTH * (plan.draws or 0)
    is_over = GROWTH * samples > (MOST_SAMPLES if compiled else PLAIN_SAMPLES)
    return None if is_over or draws > MOST_DRAWS else attrs.evolve(plan, draws=draws)

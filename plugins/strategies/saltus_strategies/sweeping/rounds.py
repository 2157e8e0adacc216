"""A round cools a state to a local optimum."""

from saltus_strategies.sweeping.walker import Plan, Walker

COLD = 0.95  # share of a round after which the temperature is 0
WARMED = 20  # steps: the least for a round at full heat


def ending(walker: Walker, share: float, sweeps: float, step: float, end: float) -> float:
    """Return the end of a round of at most this share and these sweeps, leaving no scrap."""
    share, now = min(share, max(sweeps / walker.grain, WARMED) * step), walker.search.budget.spent()
    return end if now + 1.5 * share > end else now + share


def cool(walker: Walker, plan: Plan, end: float) -> int:
    """Cool until the budget's share `end` is spent, and return the steps taken.

    The world is left in the best state of the round's second half.
    """
    loop, spent, steps = walker.loop, walker.search.budget.spent, 0
    cold = plan._replace(options=plan.options or bool(walker.is_option.any()))
    began, temperature = spent(), 1.0
    loop.forget()
    while (now := spent()) < end or temperature > 0:
        done = (now - began) / (end - began) if now < end else 1.0
        temperature, loop.keeping = plan.hot * max(1 - done / COLD, 0.0), done >= 0.5
        # At the cold end the sweeps have nothing left to do, so options cost nothing.
        walker.step(plan if temperature else cold, temperature)
        steps += 1
    walker.search.restore_noted()
    return steps

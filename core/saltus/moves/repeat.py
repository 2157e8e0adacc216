"""The loop that tries a step again and again, as a small search inside an option."""

from saltus.compiler.kernel import kernel
from saltus.moves.action import Action
from saltus.moves.move import Move
from saltus.moves.priority import Priority


@kernel
def repeat(step: Action, tries: int, policy: Priority, report: Move) -> None:
    """Keep each try that gains."""
    scorer = step.scorer
    for turn in range(tries):
        mark = scorer.mark()
        if policy.stops(1 - turn / tries, turn):
            break
        scorer.world.spend(10)
        if step.draw() and step.act() and scorer.update() > mark[1] + scorer.tie:
            report._extend(step.move)
        else:
            scorer.take_back(mark)
    policy.close(tries)

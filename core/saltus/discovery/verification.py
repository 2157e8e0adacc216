"""The last word on a race's winner: at the whole budget, on fresh seeds, and step by step."""

import numpy as np

from saltus.discovery.entries import Entry
from saltus.discovery.evolution import LEAD, Evolution, merits
from saltus.discovery.explanation import Effect
from saltus.discovery.mutation import complexity, without_step
from saltus.discovery.tournament import Heat, Tournament
from saltus.moves.option import Option
from saltus.racing.race import interval
from saltus.racing.racer import standard_error

CASES = 6  # at the whole budget. As many again are run if those leave a doubt.
CONFIDENCE = 2.5  # standard errors
ABLATION = 1 / 4, 6  # the share of the budget, and the cases
RESERVE = 0.22  # share of the effort that all this takes, about
HARM = 2.5  # standard errors by which an option on a smaller kind must lose, to be cut


def effect(heat: Heat, entry: Entry, rival: Entry) -> Effect:
    own, theirs = heat.scores[entry], heat.scores[rival]
    gains = (own - theirs)[~np.isnan(own - theirs)]
    return Effect(*interval(gains), len(gains), int((np.isnan(theirs) & ~np.isnan(own)).sum()))


def confirm(tournament: Tournament, entry: Entry, rival: Entry) -> tuple[bool, Heat]:
    """Tell whether an entry beats its rival beyond doubt."""
    cases = CASES / min(tournament.thoroughness, 1) / max(tournament.thoroughness, 1) ** 0.5
    heat = tournament.heat([rival, entry], 1.0, cases)
    if not _is_clear(heat, entry, rival) and heat.leads(entry, rival).mean() > 0:
        heat = heat.joined(tournament.heat([rival, entry], 1.0, cases))
    return _is_clear(heat, entry, rival), heat


def _is_clear(heat: Heat, entry: Entry, rival: Entry) -> bool:
    leads = heat.leads(entry, rival)
    return bool(leads.mean() > CONFIDENCE * standard_error(leads) + 1e-9)


def pruned(evolution: Evolution) -> dict[tuple[Option, int], Effect]:
    """Drop the steps that add nothing, and return what the best entry loses without each other.

    Step 0 stands for all of an option.
    """
    earlier = entry = evolution.best
    for is_last in (False, True):
        lesser = {
            (option, at): entry.swapping(option, without_step(option, at) if at else None)
            for option in entry.options
            for at in range(len(entry.options) == 1, len(option.steps))
        }
        # With no option left, the proposers that were left out must have their chance again.
        lesser = {key: each if each.options else evolution.plain for key, each in lesser.items()}
        heat = evolution.tournament.heat([entry, earlier, *lesser.values()], *ABLATION)
        found = merits(heat, entry)
        if is_last:  # The best of many may have led by luck, so it must hold on fresh seeds.
            means, error = heat.standings()
            if means[earlier] - means[entry] > error * LEAD / 2:
                break
            evolution.adopt(entry)
        effects = {key: effect(heat, entry, each) for key, each in lesser.items()}
        # Such an option may be of no use on most instances, and decisive on a few.
        needless = [
            each
            for (option, _), each in lesser.items()
            if each.options
            and found[each] > (HARM if evolution.scout.kind_of(option) else LEAD / 2)
        ]
        if not needless:
            break
        entry = min(needless, key=lambda each: (complexity(each), -found[each]))
    return effects

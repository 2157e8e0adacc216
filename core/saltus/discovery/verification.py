"""The last word on a race's winner: at the whole budget, on fresh seeds, and step by step."""

import numpy as np

from saltus.discovery.entries import Entry
from saltus.discovery.explanation import Effect
from saltus.discovery.mutation import without_step
from saltus.discovery.tournament import Heat, Tournament
from saltus.moves.option import Option
from saltus.racing.race import interval
from saltus.racing.racer import standard_error

CASES = 6  # at the whole budget. As many again are run if those leave a doubt.
CONFIDENCE = 2.5  # standard errors
ABLATION = 1 / 2, 4  # the share of the budget, and the cases
RESERVE = 25.0  # whole searches that all this takes, about


def effect(heat: Heat, entry: Entry, rival: Entry) -> Effect:
    own, theirs = heat.scores[entry], heat.scores[rival]
    gains = (own - theirs)[~np.isnan(own - theirs)]
    return Effect(*interval(gains), len(gains), int((np.isnan(theirs) & ~np.isnan(own)).sum()))


def confirm(tournament: Tournament, entry: Entry, rival: Entry) -> tuple[bool, Heat]:
    """Tell whether an entry beats its rival beyond doubt."""
    heat = tournament.heat([rival, entry], 1.0, CASES)
    if not _is_clear(heat, entry, rival) and heat.leads(entry, rival).mean() > 0:
        heat = heat.joined(tournament.heat([rival, entry], 1.0, CASES))
    return _is_clear(heat, entry, rival), heat


def _is_clear(heat: Heat, entry: Entry, rival: Entry) -> bool:
    leads = heat.leads(entry, rival)
    return bool(leads.mean() > CONFIDENCE * standard_error(leads) + 1e-9)


def ablate(tournament: Tournament, entry: Entry) -> dict[tuple[Option, int], Effect]:
    """Return what an entry loses without each later step of each option. Step 0 is all of it."""
    lesser = {
        (option, at): entry.swapping(option, without_step(option, at) if at else None)
        for option in entry.options
        for at in range(len(entry.options) == 1, len(option.steps))
    }
    heat = tournament.heat([entry, *lesser.values()], *ABLATION)
    return {key: effect(heat, entry, each) for key, each in lesser.items()}

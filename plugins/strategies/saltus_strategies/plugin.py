"""Registers the strategies. Each is imported when it is asked for, since most commands use none."""

from collections.abc import Callable
from typing import Any

import saltus
from saltus import Sampling, Search, Strategy
from saltus_strategies.tables.group_table import GroupTable
from saltus_strategies.tables.making import make_table
from saltus_strategies.tables.raters import rater_of
from saltus_strategies.tables.value_table import ValueTable

Plan = Callable[[], Any] | None


def _sweeps(search: Search) -> Plan:
    from saltus_strategies.sweeping.annealing import Annealer, can_sweep

    return Annealer(search).run if can_sweep(search) else None


def _levels(search: Search) -> Plan:
    """On a coarser level only the table knows what an item stands for, so it must hold all."""
    from saltus_strategies.multilevel.annealing import MultilevelAnnealer
    from saltus_strategies.sweeping.annealing import can_sweep

    applies = search.levels and isinstance(search.table, GroupTable) and not search.untabled()
    return MultilevelAnnealer(search).run if applies and can_sweep(search) else None


def _crossover(search: Search) -> Plan:
    """Two states that name alike values differently have no part in common."""
    from saltus_strategies.recombination.thermal_cycling import ThermalCycling
    from saltus_strategies.sweeping.annealing import can_sweep

    applies = isinstance(search.table, ValueTable) and search.table.alike == 1
    return ThermalCycling(search).run if applies and can_sweep(search) else None


def _tempering(sampling: Sampling) -> Plan:
    from saltus_strategies.tempering.sampler import Sampler

    return Sampler(sampling).run


@saltus.hookimpl
def saltus_strategies() -> list[Strategy]:
    return [
        Strategy("sweeps", _sweeps, rank=1, tabulate=make_table, rater=rater_of),
        Strategy("levels", _levels, rank=2),
        Strategy("crossover", _crossover, rank=2),
        Strategy("tempering", _tempering, samples=True),
    ]

"""Runs CKY over each level of the tables, the coarsest first, and decodes the last."""

from saltus import unchecked_kernel
from saltus_parsing.search.chart import ENTRIES, POPS, Chart
from saltus_parsing.search.decoding import Bonuses, write_max_rule, write_viterbi
from saltus_parsing.search.inside import fill_cell
from saltus_parsing.search.job import Job
from saltus_parsing.search.outside import spread_cell, spread_root
from saltus_parsing.search.priorities import Span
from saltus_parsing.search.pruning import Pruning


@unchecked_kernel
def _pass(chart: Chart, job: Job, pruning: Pruning, level: int, whole: Span, summing: bool) -> bool:
    """Fill the chart at one level. It fails without a whole parse, or without room."""
    first, words = whole.first, whole.last - whole.first
    for width in range(1, words + 1):
        for start in range(first, whole.last - width + 1):
            if job.halt[0] or chart.counts[ENTRIES] + len(chart.slot) > len(chart.state):
                return False
            fill_cell(chart, pruning, level, Span(start, start + width, first, whole.last), summing)
    if not spread_root(chart, level, words, level == 0):
        return False
    for width in range(words if summing else 0, 0, -1):
        for start in range(0 if job.halt[0] else words - width + 1):
            spread_cell(chart, level, start, start + width, level == 0)
    return not job.halt[0]


@unchecked_kernel
def parse_by_chart(
    chart: Chart, job: Job, pruning: Pruning, posterior: bool, bonuses: Bonuses
) -> None:
    """A chart has no agenda, so each item that enters it counts as a pop."""
    for sentence in job.todo:
        first, last = chart.evidence.first[sentence], chart.evidence.first[sentence + 1]
        chart.counts[ENTRIES], chart.counts[POPS] = 1, 0
        whole, level = Span(first, last, first, last), len(chart.tables.start) - 1
        while level >= 0 and _pass(chart, job, pruning, level, whole, posterior or level > 0):
            level -= 1
        job.pops[sentence] += chart.counts[POPS]
        if level < 0 and posterior:
            write_max_rule(chart, bonuses, job, sentence, whole)
        elif level < 0:
            write_viterbi(chart, job, sentence, last - first)

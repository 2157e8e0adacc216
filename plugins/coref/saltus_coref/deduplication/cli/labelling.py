"""`saltus coref label`: asks about the pairs that the engine would learn most from."""

import sys
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import attrs
import click

import saltus
from saltus_coref.deduplication.cli.comparison import compared
from saltus_coref.deduplication.display import counted, printable
from saltus_coref.deduplication.job import Job, prepare
from saltus_coref.deduplication.labels.files import Label, Labels
from saltus_coref.deduplication.labels.implications import Implications
from saltus_coref.deduplication.outputs import summary
from saltus_coref.deduplication.settings import Settings
from saltus_coref.pipeline.answering import answer
from saltus_coref.pipeline.questions import questions
from saltus_coref.pipeline.resolution import Resolution
from saltus_formats import check_format, locate_table, write_table

BATCH = 5  # answers between two rounds of learning
PROMPT = "Same? [y]es, [n]o, [s]kip, [u]ndo, [q]uit: "
_VERDICTS = {"yes": True, "no": False, "skip": None}
_REPLIES = {
    spelling: word
    for word, *others in (
        ["yes", "same"],
        ["no", "different", "d"],
        ["skip", "unsure", "?"],
        ["undo"],
        ["quit", "exit"],
    )
    for spelling in (word, word[0], *others)
}
Pair = tuple[int, int]


@attrs.define
class _Questions:
    """The answers given since the command began, and the pairs to ask about next."""

    job: Job
    resolution: Resolution
    answers: list[Label] = attrs.field(factory=list)
    waiting: list[Pair] = attrs.field(factory=list)
    learned: tuple[Label, ...] = ()  # the answers that `resolution` knows

    @property
    def labels(self) -> list[Label]:
        return [*self.job.labels.pairs, *self.answers]

    def next(self) -> Pair | None:
        self.waiting = self._open(self.waiting)
        if not self.waiting:
            decided = tuple(each for each in self.answers if each.same is not None)
            if decided != self.learned:
                self.resolution = answer(self.resolution, self.job.answers(*decided))
                self.learned = decided
            self.waiting = self._batch()
        return self.waiting[0] if self.waiting else None

    def undo(self) -> None:
        self.waiting.insert(0, self.answers.pop()[:2])

    def _batch(self) -> list[Pair]:
        count = BATCH
        while True:
            offered = questions(self.resolution, count).tolist()
            pairs = self._open([(first, second) for first, second in offered])
            if len(pairs) >= BATCH or len(offered) < count:
                return pairs[:BATCH]
            count *= 4

    def _open(self, pairs: Sequence[Pair]) -> list[Pair]:
        """Drop the pairs that were skipped or are implied, so no answer can contradict another."""
        implied = Implications(self.labels, self.job.clean, self.job.rules, chain(*pairs))
        asked = {frozenset(label[:2]) for label in self.labels}
        return [p for p in pairs if frozenset(p) not in asked and implied.same(*p) is None]


def label(files: Sequence[str], settings: Settings) -> None:
    if "-" in (*files, settings.labels, settings.model):
        raise saltus.InputError("`label` asks on standard input and output, so '-' is no file.")
    path = Path(settings.labels or _default_path(files[0]))
    saltus.check_outputs([path], [*files, settings.model])
    if locate_table(path):
        raise saltus.InputError(f"{path}: `label` saves to a file of its own. Name a .csv file.")
    check_format(path, Labels().table)
    resumed = path.is_file() and path.stat().st_size > 0
    job = prepare(files, attrs.evolve(settings, labels=path if resumed else None))
    for line in summary.reading(job):
        click.echo(line, err=True)
    questions = _Questions(job, job.resolve())
    while (pair := questions.next()) or questions.answers:
        reply = _ask(questions, pair)
        if reply == "quit":
            break
        if reply == "undo" and not questions.answers:
            click.echo("There is no answer of this sitting to undo.")
            continue
        if reply == "undo":
            questions.undo()
        elif pair is not None:
            questions.answers.append(Label(*pair, _VERDICTS[reply], asked=True))
        write_table(path, job.labels.extended(questions.answers, job.names))
    else:
        click.echo("There is no pair left to ask about.")
    if count := sum(each.same is not None for each in questions.labels):
        name = printable(str(path))
        click.echo(
            f"\n{name} has {counted(count, 'label')}. Use: saltus dedupe ... --labels {name}"
        )


def _default_path(file: str) -> Path:
    holder, table = locate_table(file) or (Path(file), None)
    stem = Path(str(holder).removesuffix(".gz")).absolute().stem
    return holder.parent / ".".join(filter(None, (stem, table, "labels.csv")))


def _ask(questions: _Questions, pair: Pair | None) -> str:
    if pair is None:  # the last answer can still be undone
        click.echo("\nThere is no pair left to ask about.")
        return "undo" if _reply("[u]ndo, [q]uit: ") == "undo" else "quit"
    job = questions.job
    first, second = map(printable, job.names.short(pair))
    click.secho(f"\nPair {len(questions.labels) + 1}: A is {first}, B is {second}", bold=True)
    for line in compared(job.records, pair, questions.resolution.task.columns):
        click.echo(line)
    return _reply(PROMPT)


def _reply(prompt: str) -> str:
    while True:
        click.echo(prompt, nl=False)
        try:
            line = sys.stdin.readline()
        except UnicodeDecodeError:
            line = "\n"
        reply = _REPLIES.get(line.strip().casefold()) if line else "quit"
        if not line or not sys.stdin.isatty():
            click.echo(reply or "")  # nothing else shows a piped answer
        if reply is not None:
            return reply
        click.echo("Type one of the letters in brackets, then Enter.")

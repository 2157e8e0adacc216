"""What labels, rules and clean sources imply about pairs, and where they contradict each other."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence

import numpy as np

from saltus import InputError
from saltus_coref.deduplication.inputs.names import Names
from saltus_coref.deduplication.inputs.rules import Rules, values_of
from saltus_coref.deduplication.inputs.sources import Clean
from saltus_coref.deduplication.labels.files import Label, Labels
from saltus_coref.domain.constraints import clashes
from saltus_coref.domain.instance import Mentions

_LINKS_SHOWN = 30


class Implications:
    """The groups that chains of `same` labels form, and which groups must stay apart."""

    def __init__(
        self,
        labels: Sequence[Label],
        clean: Clean | None = None,
        rules: Rules | None = None,
        about: Iterable[int] = (),
    ) -> None:
        """The rules are followed only from the labelled rows and those that it is `about`."""
        self._clean, self._must_agree = clean, rules.must_agree if rules else ()
        rows = [*about, *(row for label in labels for row in label[:2])]
        labels = [*labels, *(_ruled_links(rules, rows) if rules else ())]
        self._links: dict[int, list[Label]] = defaultdict(list)
        for label in labels:
            if label.same:
                self._links[label.first].append(label)
                self._links[label.second].append(label)
        self.groups: list[list[int]] = []
        self._group: dict[int, list[int]] = {}
        for row in self._links:
            if row not in self._group:
                self.groups.append(members := list(self._reach(row)))
                self._group.update(dict.fromkeys(members, members))
        self._apart = {self._key(*label[:2]) for label in labels if label.same is False}

    def same(self, first: int, second: int) -> bool | None:
        """Say whether two records must be together or apart, or None if that is open."""
        key = self._key(first, second)
        if len(key) == 1:
            return True
        if key in self._apart or self._sources(first) & self._sources(second):
            return False
        members = [*self._group.get(first, [first]), *self._group.get(second, [second])]
        mixed = (len(set(rule.values[members].tolist()) - {0}) > 1 for rule in self._must_agree)
        return False if any(mixed) else None

    def chain(self, first: int, second: int) -> list[Label]:
        """Return the fewest labels that lead from one record to the other, each facing forward."""
        reached, chain = self._reach(second), []
        while (label := reached[first]) is not None:
            chain.append(label._replace(first=first, second=_other(label, first)))
            first = chain[-1].second
        return chain

    def _reach(self, start: int) -> dict[int, Label | None]:
        reached: dict[int, Label | None] = {start: None}
        waiting = deque([start])
        while waiting:
            row = waiting.popleft()
            for label in self._links.get(row, ()):
                if (other := _other(label, row)) not in reached:
                    reached[other] = label
                    waiting.append(other)
        return reached

    def _key(self, *rows: int) -> frozenset[int]:
        return frozenset(self._group.get(row, [row])[0] for row in rows)

    def _sources(self, row: int) -> set[int]:
        if self._clean is None:
            return set()
        return set(self._clean.number[self._group.get(row, [row])].tolist()) - {-1}


def _other(label: Label, row: int) -> int:
    return label.second if label.first == row else label.first


def _ruled_links(rules: Rules, rows: Sequence[int]) -> Iterable[Label]:
    for rule, ties in zip(rules.same_if, rules.ties, strict=True):
        near = np.isin(rules.group[ties[:, 0]], rules.group[np.array(rows, np.int64)])
        for first, second in ties[near].tolist():
            named = str(rule) if rule.is_ignored else f"{rule}, {rule.value(first)}"
            yield Label(first, second, True, rule=named)


def check_contradictions(
    labels: Labels, clean: Clean | None, names: Names, rules: Rules | None = None
) -> None:
    """Raise an InputError with the rows and the chain, if no clustering can honour them all."""
    rules, table = rules or Rules(len(names.records)), names.records.table
    number = clean.number if clean else np.full(len(table), -1)
    mentions, none = Mentions(number, agreed=values_of(rules.must_agree)), np.zeros((0, 2), int)
    broken = np.flatnonzero(clashes(rules.group, none, mentions)) if rules.same_if else none
    implied = Implications(labels.pairs, rules=rules, about=broken[:1].tolist())

    def against(first: int, second: int) -> str:
        chain = implied.chain(first, second)
        links = [
            f"{' = '.join(names.short(each[:2]))} "
            f"({each.rule or labels.table.place(each.row, short=True)})"
            for each in chain[:_LINKS_SHOWN]
        ]
        more = f" and {len(chain) - len(links):,} more" * (len(chain) > len(links))
        fixes = {"one of these values" if each.rule else "one of these labels" for each in chain}
        fix = " or ".join(sorted(fixes))
        return f"which contradicts {', '.join(links)}{more}. Correct or remove {fix}"

    def refuse(first: int, second: int, cause: str, fix: str) -> InputError:
        a, b = names.short([first, second])
        by_label = any(not each.rule for each in implied.chain(first, second))
        rows = f"{table.place(first)} and {table.place(second)}"
        place = f"{labels.table.name}, of {rows}" if by_label else rows
        return InputError(f"{place}: {a} and {b} {cause}, {against(first, second)}, or {fix}.")

    for label in labels.pairs:
        if label.same is False and implied.same(label.first, label.second):
            place, (a, b) = labels.table.place(label.row), names.short(label[:2])
            if label.first == label.second:
                raise InputError(
                    f"{place}: {a} is labelled different from itself. Correct or remove the line."
                )
            raise InputError(f"{place}: {a} and {b} are labelled different, {against(*label[:2])}.")
    for members in implied.groups:
        seen: dict[int, int] = {}
        for row in members:
            if clean and (source := int(number[row])) >= 0 and seen.setdefault(source, row) != row:
                name = clean.names[source]
                cause = f"are both from '{name}', so --unique-within keeps them apart"
                raise refuse(seen[source], row, cause, "leave that source out of --unique-within")
        for rule in rules.must_agree:
            filled = [row for row in members if rule.values[row]]
            for row in (row for row in filled if rule.values[row] != rule.values[filled[0]]):
                values = f"{rule.value(filled[0])} and {rule.value(row)}"
                values = "different values" if rule.is_ignored else values
                cause = f"have {values}, so {rule} keeps them apart"
                raise refuse(filled[0], row, cause, "leave out that rule")

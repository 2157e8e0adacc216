"""Draws a tree in the terminal."""

from saltus_parsing.treebank.tree import ROOT, Tree


def draw(tree: Tree) -> str:
    """Return an outline with a word a line, which suits any length and any script."""
    done: list[tuple[int, list[str]]] = []  # each finished subtree's first word, and its lines
    covered = 0
    for label, start, end in [*tree.spans, (ROOT, 0, len(tree.words))]:
        done += [(at, [f"{tree.tags[at]} {tree.words[at]}"]) for at in range(covered, end)]
        covered, children = max(covered, end), list[list[str]]()
        while done and done[-1][0] >= start:
            children.insert(0, done.pop()[1])
        done.append((start, _joined(label, children)))
    text = "\n".join(done[0][1])
    return "".join(letter if letter.isprintable() or letter == "\n" else "?" for letter in text)


def _joined(label: str, children: list[list[str]]) -> list[str]:
    lines = []
    for number, child in enumerate(children):
        first, last = number == 0, number == len(children) - 1
        branch = ("─" if last else "┬") if first else ("└" if last else "├")
        lead = f"{label} " if first else " " * (len(label) + 1)
        lines.append(f"{lead}{branch} {child[0]}")
        lines += [f"{' ' * len(label)} {' ' if last else '│'} {line}" for line in child[1:]]
    return lines

"""The features of two coreferent citations under given labels, from 0 to FULL."""

from saltus import kernel
from saltus_citations.alignment import FULL, NONE, Array
from saltus_citations.links import Links

BOTH, ONE_SIDED, LESSER, GREATER, SAME, CONFLICT = range(6)
TERMS = 6  # for each field
NEARLY_ALL, HARDLY_ANY = 0.9, 0.25


def field_width(links: Links) -> int:
    return TERMS * links.label_count


@kernel
def _label(links: Links, token: int, before: bool) -> int:
    return links.label.before(token) if before else links.label[token]


@kernel
def field_row(links: Links, pair: int, before: bool, sums: Array, row: Array) -> None:
    """Compare each field by the share of its text that the other citation has, both ways."""
    alignment = links.alignment
    sums[:] = 0.0
    for side in range(2):
        citation, entry = alignment.pairs[pair, side], alignment.entry[pair, side]
        for position in range(alignment.length[citation]):
            token = alignment.first[citation] + position
            at, weight = 4 * _label(links, token, before) + 2 * side, alignment.weight[token]
            sums[at] += weight
            sums[at + 1] += weight * alignment.found[entry + position]
    row[:] = 0
    for label in range(links.label_count):
        left, right, at = sums[4 * label], sums[4 * label + 2], TERMS * label
        if left > 0 and right > 0:
            shares = sums[4 * label + 1] / left, sums[4 * label + 3] / right
            lesser, greater = min(shares[0], shares[1]), max(shares[0], shares[1])
            row[at + BOTH] = FULL
            row[at + LESSER], row[at + GREATER] = int(lesser), int(greater)
            row[at + SAME] = FULL * (lesser >= NEARLY_ALL * FULL)
            row[at + CONFLICT] = FULL * (greater <= HARDLY_ANY * FULL)
        elif left + right > 0:
            row[at + ONE_SIDED] = FULL - int(
                (sums[4 * label + 1] + sums[4 * label + 3]) / (left + right)
            )


@kernel
def aligned_row(links: Links, pair: int, before: bool, row: Array) -> None:
    """Count the aligned tokens whose labels differ."""
    alignment, differing = links.alignment, 0
    one, other = alignment.pairs[pair, 0], alignment.pairs[pair, 1]
    for position in range(alignment.length[one]):
        partner = alignment.partner[alignment.entry[pair, 0] + position]
        if partner != NONE:
            mine = _label(links, alignment.first[one] + position, before)
            differing += int(mine != _label(links, alignment.first[other] + partner, before))
    row[0] = differing

"""What the indentation of a plain text says about which line belongs to which."""

import re
from typing import NamedTuple

from konkyo.documents.lines import is_sentence, width
from konkyo.documents.passages import Layout, Passage

_INDENT = re.compile(r"(?:\A|(?<=[\n\r\v\f\x85\u2028\u2029]))[ \t\u3000\xa0]*(?=\S)")
_LEAST_STEP = 2  # columns
_TAB = 4


class Nesting(NamedTuple):
    """A line is indented under its `owner`, and as far as the `sibling` before it."""

    owner: Passage | None
    sibling: Passage | None


def nestings(layout: Layout) -> dict[int, Nesting]:
    """By their starts and in order, the items that line up with an earlier one or stand under one with their bullet.

    Any other indentation may only centre a line or open a paragraph, and a number places its item by itself.
    """
    indents = {found.end(): width(found[0].expandtabs(_TAB)) for found in _INDENT.finditer(layout.text)}
    found = {}
    above: list[Passage] = []  # each is indented further than the one before
    for passage in layout.passages:
        if passage.block or passage.start not in indents:
            continue
        sibling = None
        while above and indents[above[-1].start] > indents[passage.start] - _LEAST_STEP:
            closed = above.pop()
            sibling = closed if indents[closed.start] == indents[passage.start] else None
        owner = above[-1] if above else None
        above.append(passage)
        style = passage.marker.style
        is_item = bool(style) or passage.kind == "attribute" or not is_sentence(layout.words(passage))
        is_sublist = bool(style and owner and owner.marker.style == style)
        if is_item and (sibling or is_sublist) and not passage.marker.name:
            found[passage.start] = Nesting(owner, sibling)
    return found

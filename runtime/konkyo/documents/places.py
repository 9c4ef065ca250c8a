"""How a passage's place changes what it means: under another heading, lead sentence or table header."""

import bisect
from collections.abc import Iterator, Mapping

from konkyo.core.forking import cached_property
from konkyo.documents.alignment import Alignment, out_of_order
from konkyo.documents.edits import changes, same_characters
from konkyo.documents.indentation import nestings
from konkyo.documents.lines import is_sentence
from konkyo.documents.markers import DIVISIONS
from konkyo.documents.passages import Layout, Match, Passage
from konkyo.pairs.verdict import Meaning


class Places:
    """Finds the match that a heading or a lead sentence is in."""

    def __init__(self, alignment: Alignment) -> None:
        self._layouts = alignment.a, alignment.b
        self.reordered = out_of_order(alignment.matches)
        self._is_revision = alignment.is_revision
        self._matches = [sorted(alignment.matches, key=lambda match: match[side].start) for side in (0, 1)]
        self._parents = [{x.start for passage in side.passages for x in passage.parents} for side in self._layouts]
        self._owners = [_owners(layout) for layout in self._layouts]
        openings = [passage for passage in alignment.a.passages if passage.marker.style == "条"]
        self._openings = {passage.address[:2]: passage for passage in openings}

    def replaced_parents(self) -> Iterator[Match]:
        """Two headings that have no partner answer to each other if the same words stand under them."""
        a, b = self._layouts
        seen: set[Passage] = set()
        for match in self._matches[0]:
            for x, y in zip(match.a.parents, match.b.parents, strict=False):
                free = not (x in seen or y in seen or self._holding(0, x) or self._holding(1, y))
                if free and x.governs and y.governs and same_characters(a.words(match.a), b.words(match.b)):
                    seen |= {x, y}
                    yield Match(x, y)

    def is_displaced(self, match: Match) -> bool:
        """Documents that were written apart divide their matter each in its way, so there both sides must show it."""
        strayed = self._has_strayed(match, 0), self._has_strayed(match, 1)
        has_strayed = any(strayed) if self._is_revision else all(strayed)
        if has_strayed and self._is_disturbed(match):
            return True
        if match in self._reindented:
            return True
        has_jumped = self._is_revision and match in self.reordered
        return has_jumped and (self._has_left_its_article(match) or self._has_another_owner(match))

    @cached_property
    def _reindented(self) -> set[Match]:
        """The items of a revision that their indentation puts under another line."""
        if not self._is_revision:
            return set()
        in_a, in_b = map(nestings, self._layouts)
        found: set[Match] = set()
        for match in self._matches[0]:
            a, b = in_a.get(match.a.start), in_b.get(match.b.start)
            if not (a and b) or self._partners(a.owner, b.owner):
                continue
            # If it still lines up with the same item, the whole list was indented anew.
            together = a.sibling and b.sibling and self._partners(a.sibling, b.sibling)
            if not together or (a.sibling and self._holding(0, a.sibling) in found):
                found.add(match)
        return found

    def _partners(self, a: Passage | None, b: Passage | None) -> bool:
        """Also true of two that both have no partner, and of none against none."""
        return self._holding(0, a) is self._holding(1, b) if a and b else a is b

    def _is_disturbed(self, match: Match) -> bool:
        """Whether a match, or anything above it, has moved, come or gone.

        If not, its two outlines differ only in how they were read, as those of a PDF and of its plain text can.
        """
        above = [self._holding(side, ancestor) for side in (0, 1) for ancestor in match[side].ancestors()]
        return _is_shifted(match) or any(found is None or found in self.reordered for found in [match, *above])

    def _has_left_its_article(self, match: Match) -> bool:
        """An article without a caption is nobody's parent, so it is known by the sentence that it opens with."""
        opening = self._openings.get(match.a.address[:2])
        found = opening and self._holding(0, opening)
        return bool(found and match.b.address and found.b.address[:2] != match.b.address[:2])

    def _has_another_owner(self, match: Match) -> bool:
        a, b = (self._owners[side].get(match[side].start) for side in (0, 1))
        found = a and self._holding(0, a)
        return bool(found and b and found is not self._holding(1, b))

    def _has_strayed(self, match: Match, side: int) -> bool:
        """Whether one side stands under something that the other document also has, but its partner does not."""
        other = 1 - side
        above_partner = list(match[other].ancestors())
        for ancestor in match[side].ancestors():
            found = self._holding(side, ancestor)
            if not found or found is match or (found.a.is_title and found.b.is_title):
                continue
            twin = found[other]
            if twin.marker.style in set(DIVISIONS) and "条" in dict(match[other].address):
                continue  # an article stands by itself, whatever chapter it is in
            is_place = twin.governs or twin.start in self._parents[other] or ancestor.line == match[side].line
            if (is_place or _is_shifted(match)) and not any(
                twin.start <= above.start < twin.end for above in above_partner
            ):
                return True
        return False

    def inherited(self, match: Match, meanings: Mapping[Match, Meaning]) -> Meaning:
        """A passage changes with a heading that says the opposite, though not with one that only says more.

        Not so in a revision, where the heading's own row stands right above it and shows the change once.
        """
        if self._is_revision:
            return "same"
        for ancestor in match.a.ancestors():
            found = self._holding(0, ancestor)
            if not found or not (found.a.governs and found.b.governs) or ancestor.line == match.a.line:
                continue
            if meanings[found] == "conflict" and self._is_rewritten(found):
                return "conflict"
        return "same"

    def _is_rewritten(self, match: Match) -> bool:
        a, b = self._layouts
        return any(x[0] < x[1] and y[0] < y[1] for x, y in changes(a.words(match.a), b.words(match.b)))

    def _holding(self, side: int, passage: Passage) -> Match | None:
        matches = self._matches[side]
        at = bisect.bisect_left(matches, passage.end, key=lambda match: match[side].start) - 1
        return matches[at] if at >= 0 and matches[at][side].end > passage.start else None


def _owners(layout: Layout) -> dict[int, Passage]:
    """What each passage without a marker seems to belong to, by its start.

    That is the numbered item above a sentence, and the line above a bare word, such as a name below 甲. It is too
    weak a guess for the outline, and counts only once the passage has moved.
    """
    parents = {parent.start for passage in layout.passages for parent in passage.parents}
    owners = {}
    item = previous = None
    for passage in layout.passages:
        is_cell = passage.block is not None and passage.block.kind == "cell"
        if passage.marker.name:
            item = passage
        elif is_cell or (passage.kind == "heading" and passage.start in parents):
            item = None
        elif not passage.marker.style and passage.kind in ("text", "heading"):
            owner = item if is_sentence(layout.words(passage)) else previous
            if owner:
                owners[passage.start] = owner
        previous = passage
    return owners


def _is_shifted(match: Match) -> bool:
    """Whether both documents state, and not just suggest, another column or another depth for it."""
    a, b = match.a.block, match.b.block
    if not (a and b) or a.kind != b.kind:
        return False
    guessed = a.page or b.page
    return a.column != b.column or (a.level != b.level and not guessed)

"""The pieces that a document is compared in, each with its place."""

import bisect
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from konkyo.documents.markers import Marker
from konkyo.files.blocks import Block
from konkyo.matching.subjects import Kind

# What a reference can point at, as units and their numbers: (("部", (0,)), ("条", (24, 2)), ("項", (1,))).
# A new 部 starts wherever the articles count afresh, as in a 附則.
Address = tuple[tuple[str, tuple[int, ...]], ...]

_NO_MARKER = Marker()
_TOPIC = re.compile("[^、。]{0,20}?[^ぁ-ん、。]は")


@dataclass(frozen=True, slots=True, eq=False)
class Passage:
    """A sentence, heading, attribute or cell; or a part or a run of them. Offsets are into the document.

    Its words start at `body`, after any bullet or number. `note` is where its own footnote starts, or `end`. `line` is
    the start of its line. It stands under its `parents`: a heading, a lead sentence, a cell's two headers, the sentence
    that a proviso limits, or the line that cites a footnote. What stands under one that `governs` depends on it.
    """

    start: int
    end: int
    body: int
    note: int
    line: int
    kind: Kind
    parents: tuple["Passage", ...] = ()
    governs: bool = False
    is_title: bool = False
    is_value: bool = False  # all that is in a cell under headers
    marker: Marker = _NO_MARKER
    label: str = ""
    address: Address = ()
    block: Block | None = None

    def ancestors(self) -> Iterator["Passage"]:
        yield from self.parents
        if self.parents:  # a cell is not under the column of its row's header
            yield from self.parents[-1].ancestors()

    def part(self, start: int, end: int) -> "Passage":
        if (start, end) == (self.start, self.end):
            return self
        marker = self.marker if start < self.body else _NO_MARKER
        return replace(self, start=start, end=end, body=min(max(start, self.body), end), marker=marker)

    def up_to(self, last: "Passage") -> "Passage":
        return replace(self, end=last.end, note=last.note)


class Match(NamedTuple):
    a: Passage
    b: Passage


@dataclass(frozen=True, slots=True)
class Layout:
    """A document and its passages in order. `plain` is `text` as the model reads it, character for character.

    `notes` has the words of each footnote, by its mark.
    """

    text: str
    plain: str
    passages: list[Passage]
    notes: dict[str, str]

    def written(self, passage: Passage) -> str:
        return self.text[passage.start : passage.end]

    def marker(self, passage: Passage) -> str:
        return "".join(self.text[passage.start : passage.body].split())

    def words(self, passage: Passage) -> str:
        """A passage as it is written, but for its bullet or number."""
        return self.text[passage.body : passage.end]

    def reading(self, passage: Passage) -> str:
        return self.plain[passage.start : passage.end]

    def context(self, passage: Passage) -> str:
        """What a writer may leave out of a passage, as words to put before it: its sentence's topic, or its heading."""
        whole = self.passages[bisect.bisect(self.passages, passage.start, key=lambda other: other.start) - 1]
        topic = _TOPIC.match(self.plain, whole.start, passage.start)
        if topic:
            return topic[0].strip()
        heading = passage.parents[-1] if passage.parents else None
        if not (heading and heading.governs and heading.kind == "heading"):
            return ""
        return self.reading(heading).strip() + ("の" if passage.kind == "attribute" else ":")

    def part(self, passage: Passage, start: int, end: int) -> Passage | None:
        """A part of a passage without the blanks around it, if anything is left."""
        text = self.text[start:end]
        start, end = end - len(text.lstrip()), start + len(text.rstrip())
        return passage.part(start, end) if start < end else None

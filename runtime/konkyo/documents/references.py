"""Whether cross-references such as 第5条第2項 and 前項 still point at the same provisions."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from konkyo.documents.lines import NO_BREAK
from konkyo.documents.markers import NUMBER, numbers
from konkyo.documents.passages import Address, Layout, Match, Passage
from konkyo.pairs.verdict import Meaning

_UNITS = "編章節款条項号"
_STEP = rf"第(?P<number>{NUMBER})(?P<unit>[{_UNITS}])(?P<branches>(?:の(?![一1１](?![\d十])){NUMBER})*)"
_NUMBERED = re.compile(_STEP)
_REFERENCE = re.compile(
    rf"(?P<range>前(?:{NUMBER}|各)[条項号])|(?:(?P<relative>[前次同本][条項号])|(?=第{NUMBER}[{_UNITS}]))(?:{_STEP})*+"
    r"(?![一-鿿](?<![又若及並各本前後中但柱所]))"  # 第1号被保険者 and 同条件 refer to nothing
)
_ELSEWHERE = re.compile(r"(?:[一-鿿ァ-ヶA-Za-z)）」』]|(?:法|法律|令|規則|条例|規約|規程|約款|契約書?)の)$")
_THIS_DOCUMENT = re.compile(r"(?:本|この)(?:法律?|[政省府]令|規則|条例|(?:利用)?規約|規[程定]|約款|契約書?)の?$")
_LISTING = re.compile(
    r"(?:ただし書|本文|[前後]段|各号|まで|の規定|[ア-ン])*"
    r"(?:[、・―(（]|及び|又は|並びに|若しくは|から|および|または)+"
)
_PART = re.compile(r"(?:の?(?:ただし書|但し?書|本文|[前中後]段|柱書)き?|各号(?:列記以外の部分)?|[ア-ン](?![ァ-ヶー]))*")
_ASIDE = re.compile(r"[(（][^(（)）]*[)）]")
_FIRST_PARAGRAPH = ("項", (1,))
# By whether A, and whether B, has a reference that the other lacks.
_MEANINGS: dict[tuple[bool, bool], Meaning] = {
    (False, False): "same",
    (True, False): "a_says_more",
    (False, True): "b_says_more",
    (True, True): "conflict",
}


class Reference(NamedTuple):
    """Offsets are into its passage. `target` is None for another document's provision, and for a range like 前二項.

    `part` narrows it further, as ただし書 or イ does.
    """

    start: int
    end: int
    wording: tuple[object, ...]
    target: Address | None
    part: str


class Checked(NamedTuple):
    """Two passages, with the references that agree worded alike. `meaning` is what the others make of them."""

    a: str
    b: str
    meaning: Meaning


class References:
    """Knows from the matches what each provision of A has become in B."""

    def __init__(self, a: Layout, b: Layout, matches: Sequence[Match]) -> None:
        self._a, self._b = _Provisions(a), _Provisions(b)
        votes: dict[Address, Counter[Address]] = defaultdict(Counter)
        for x, y in matches:
            for depth in range(2, min(len(x.address), len(y.address)) + 1):
                votes[x.address[:depth]][y.address[:depth]] += x.end - x.start
        self._renumbered = {old: new.most_common(1)[0][0] for old, new in votes.items()}
        self._taken = set(self._renumbered.values())
        alike = [match for match in matches if a.marker(match.a) == b.marker(match.b)]
        self._amended_a = _amended(a, {match.a.start for match in alike})
        self._amended_b = _amended(b, {match.b.start for match in alike})

    def check(self, match: Match) -> Checked:
        a, b = self._a.layout.reading(match.a), self._b.layout.reading(match.b)
        in_a, in_b = self._a.references(match.a), self._b.references(match.b)
        quoted = "とあるのは" in a  # these quote another provision's references
        agreed = 0
        unread = in_b
        for x in in_a:
            at = next((at for at, y in enumerate(unread) if self._agree(x, y, quoted)), None)
            if at is not None:
                y, unread = unread[at], unread[at + 1 :]
                shorter = min(a[x.start : x.end], b[y.start : y.end], key=len)
                a, b = _reworded(a, x, shorter), _reworded(b, y, shorter)
                agreed += 1
        return Checked(a, b, _MEANINGS[agreed < len(in_a), agreed < len(in_b)])

    def _agree(self, x: Reference, y: Reference, quoted: bool) -> bool:
        if x.part != y.part:
            return False
        if x.target is None or y.target is None:
            return x.wording == y.wording
        amended = x.target[:2] in self._amended_a or y.target[:2] in self._amended_b
        if x.wording == y.wording and (quoted or not amended):
            return True
        now = self._now(x.target)
        return now == y.target or (now == (*y.target, _FIRST_PARAGRAPH) and y.target not in self._b.divided)

    def _now(self, old: Address) -> Address | None:
        """What an address of A has become. None if the provision is gone and another has its number."""
        for depth in range(len(old), 1, -1):
            if old[:depth] in self._renumbered:
                return self._renumbered[old[:depth]] + old[depth:]
            if old[:depth] in self._taken and old[:depth] in self._a.addresses:
                return None
        return old


class _Provisions:
    """One document's articles, paragraphs and items."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        prefixes = (passage.address[:depth] for passage in layout.passages for depth in range(2, 5))
        self.addresses = dict.fromkeys(filter(None, prefixes))
        later = [address for address in self.addresses if dict(address).get("項", (1,)) > (1,)]
        self.divided = {address[:2] for address in later}  # the articles with several paragraphs
        self._with_later_items = {address[:2] for address in later if address[3:]}
        siblings = defaultdict(list)
        for address in self.addresses:
            siblings[address[:-1], address[-1][0]].append(address)
        pairs = [pair for run in siblings.values() for pair in itertools.pairwise(run)]
        self._beside = {"次": dict(pairs), "前": {second: first for first, second in pairs}}

    def references(self, passage: Passage) -> list[Reference]:
        reading = self.layout.reading(passage)
        if passage.body == passage.end or not any(unit in reading for unit in _UNITS):
            return []
        offsets = [at for at, character in enumerate(reading) if not character.isspace() and character != NO_BREAK]
        text = "".join(reading[at] for at in offsets)
        found: list[Reference] = []
        end = 0
        for mention in _REFERENCE.finditer(text):
            between = text[end : mention.start()]
            listed = bool(found and _LISTING.fullmatch(_ASIDE.sub("", between)))
            if mention["range"]:
                target = None
            elif mention[0][0] == "同" or (listed and not mention["relative"]):
                target = self._resolve(mention, found[-1].target) if found and found[-1].target else None
            elif not mention["relative"] and _names_another_document(between[-8:]):
                target = None
            else:
                target = self._resolve(mention, passage.address or (("部", (0,)),))
            wording = re.sub(NUMBER, "", mention[0]), numbers(mention[0])
            start, stop = offsets[mention.start()], offsets[mention.end() - 1] + 1
            found.append(Reference(start, stop, wording, target, _part(text, mention.end())))
            end = mention.end()
        return found

    def _resolve(self, mention: re.Match[str], origin: Address) -> Address | None:
        """Where a mention points, seen from a provision."""
        steps = tuple((step["unit"], numbers(step[0])) for step in _NUMBERED.finditer(mention[0]))
        units = [unit for unit, _ in origin]
        if mention["relative"]:
            direction, unit = mention["relative"][0], mention["relative"][1]
            if unit not in units:
                return None
            base = origin[: units.index(unit) + 1]
            if direction in self._beside:
                base = self._beside[direction].get(base, ())
        elif steps[0][0] in "項号":
            base = tuple(step for step in origin if step[0] in ("部", "条", "項")[: 2 + (steps[0][0] == "号")])
            base = base if "条" in units else ()
        else:
            base = origin[:1] if origin[:1] + steps[:1] in self.addresses else (("部", (0,)),)
        if not base:
            return None
        address = base + steps
        # The paragraph of an item goes unnamed if no other paragraph has items.
        if len(address) > 2 and address[2][0] == "号" and address[:2] not in self._with_later_items:
            return (*address[:2], _FIRST_PARAGRAPH, *address[2:])
        return address


def _amended(layout: Layout, kept: set[int]) -> set[Address]:
    """The articles in which a number has changed, come or gone. Only there can a reference be left behind."""
    return {passage.address[:2] for passage in layout.passages if layout.marker(passage) and passage.start not in kept}


def _names_another_document(before: str) -> bool:
    return bool(_ELSEWHERE.search(before)) and not _THIS_DOCUMENT.search(before)


def _part(text: str, at: int) -> str:
    found = _PART.match(text, at)
    return re.sub("の|き", "", re.sub("但し?", "ただし", found[0])) if found else ""


def _reworded(text: str, reference: Reference, wording: str) -> str:
    return text[: reference.start] + wording.ljust(reference.end - reference.start, NO_BREAK) + text[reference.end :]

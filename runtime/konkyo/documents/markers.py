"""The bullet, tick box or number that a line starts with."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from konkyo.text.values.numerals import parse_numeral
from konkyo.text.values.units import PIECES, find_unit

NUMBER = r"(?:\d{1,4}|[一二三四五六七八九十百千][〇一二三四五六七八九十百千]{0,6})"
DIVISIONS = "編章節款目"

_SIGNS = "■□◆◇●○◯◎▼▽▶▷►★☆✓✔☑☐☒✅・･•◦‣"
_IROHA = "イロハニホヘトチリヌルヲワカヨタレソツネナラム"
_AIUEO = "アイウエオカキクケコサシスセソタチツテト"
_BRANCHES = rf"(?:の{NUMBER})*"
# By style. The last three could as well begin a sentence, as in "10 分で届きます", so they count only in a sequence.
_STYLES = {
    **{unit: rf"第\s?{NUMBER}\s?{unit}{_BRANCHES}(?=[\s(（【]|$)" for unit in DIVISIONS + "条"},
    "項": rf"第\s?{NUMBER}\s?項(?=\s|$)",
    "①": "[①-⑳]",
    "(1)": r"[(（](?:\d{1,2}|[一二三四五六七八九十]{1,3})[)）]|[⑴-⒇]",
    "1)": r"\d{1,2}[)）]",
    "1.": r"\d{1,3}[.．](?!\d)",
    "(a)": r"[(（](?:[a-zａ-ｚア-ホ]|[ivx]{2,4})[)）]|[a-z][.)](?=\s)|[❶-❿]",
    "[]": r"(?:[-*+]\s)?\[[ xX]\]",
    "": rf"[{_SIGNS}]\ufe0f?(?![{_SIGNS}])|#{{1,6}}(?=\s)|[-*+–—>](?=\s)",  # each bullet is a style of its own
    "1": r"\d{1,3}(?:[.．]\d{1,2})*[.．]?(?=[ \u3000])",
    "一": rf"[一二三四五六七八九十]{{1,3}}{_BRANCHES}(?=[ \u3000])",
    "イ": r"[ア-ヲ](?=[ \u3000])",
}
_PATTERNS = {style: re.compile(rf"[\ufeff|]?\s*(?P<text>{pattern})\s*") for style, pattern in _STYLES.items()}
_IN_SEQUENCE_ONLY = ("1", "一", "イ")
_SIGNED = re.compile(r"[-+–>]\s+\d")  # "- 5℃" has a bullet only in a list
_CITED = re.compile(r"[のにをはがと][^ぁ-ん]|に(?:つい|[よお][っりるいけ])|及び|又は")  # ①の場合 begins no item
_COUNTER = re.compile(r"(?P<unit>[^\sぁ-ん、。]+?)(?:以[内上下]|未満)?(?=[\sぁ-ん、。]|$)")
_BOX = re.compile(r"(?P<empty>[□☐]|\[ \])|[■☑☒✓✔✅]|\[[xX]\]")
_RADIO_BUTTON = re.compile("(?P<empty>[○◯])|●")


class Marker(NamedTuple):
    """Lines of one list have one `style`. `number` is (24, 2) for 第24条の2. The line's own words start at `end`.

    A number or letter `is_lone` if no list bears it out.
    """

    style: str = ""
    text: str = ""
    end: int = 0
    number: tuple[int, ...] = ()
    is_radio_button: bool = False
    is_lone: bool = False

    @property
    def name(self) -> str:
        """What the line can be called by: its number or letter, but not its bullet."""
        return self.text if self.number or self.style in ("(a)", "イ") else ""


def read_markers(lines: Sequence[str]) -> list[Marker]:
    """The marker of each of a document's lines."""
    markers = [_marker(line) for line in lines]
    counted = _counted(markers)
    found = []
    for at, marker in enumerate(markers):
        around = "".join(other.text for other in markers[max(0, at - 4) : at + 5])
        is_sign = _SIGNED.match(lines[at]) and around.count(marker.text) == 1
        if is_sign or (marker.style in _IN_SEQUENCE_ONLY and at not in counted):
            marker = Marker()
        elif _RADIO_BUTTON.match(marker.text):
            marker = marker._replace(is_radio_button=_offers_a_choice(around))
        found.append(marker)
    for at in _lone(found, lines):
        found[at] = found[at]._replace(is_lone=True)
    return found


def ticks(text: str, is_radio_button: bool) -> list[bool]:
    """Whether each box in a text is ticked. Circles are bullets, unless filled and empty ones stand together."""
    kinds = [_BOX, _RADIO_BUTTON] if is_radio_button or _offers_a_choice(text) else [_BOX]
    return [not box["empty"] for kind in kinds for box in kind.finditer(text)]


def numbers(text: str) -> tuple[int, ...]:
    """Each number in a text such as 第二十四条の二."""
    found = re.findall(NUMBER, unicodedata.normalize("NFKC", text))
    return tuple(int(number) if number.isdecimal() else int(parse_numeral(number)) for number in found)


def is_unit(spelling: str) -> bool:
    return bool(find_unit(unicodedata.normalize("NFKC", spelling))) or f"count:{spelling}" in PIECES


def _offers_a_choice(text: str) -> bool:
    return len({bool(button["empty"]) for button in _RADIO_BUTTON.finditer(text)}) == 2


def _marker(line: str) -> Marker:
    for style, pattern in _PATTERNS.items():
        if found := pattern.match(line):
            words = line[found.end() :]
            is_cited = style not in ("", "[]") and _CITED.match(words)
            if is_cited or (style in ("1", "一") and _starts_with_unit(words)):
                break
            text = found["text"].rstrip("\ufe0f")
            return Marker(style or text, text, found.end(), numbers(text))
    return Marker()


def _starts_with_unit(words: str) -> bool:
    """Whether the number before these words is an amount, as in a price list of "1 時間" and "2 時間"."""
    counter = _COUNTER.match(words)
    return counter is not None and is_unit(counter["unit"])


def _lone(markers: Sequence[Marker], lines: Sequence[str]) -> Iterator[int]:
    """The markers that neither open a list, nor go on from an earlier one, nor lead to the next."""
    lists: dict[str, list[int]] = defaultdict(list)
    for at, marker in enumerate(markers):
        if marker.name and marker.style not in _IN_SEQUENCE_ONLY:
            lists[marker.style].append(at)
    for style, members in lists.items():
        # An article's first paragraph goes unnumbered.
        seen: set[tuple[int, ...]] = {(1,)} if "条" in lists and style != "条" else set()
        for at, following in zip(members, [*members[1:], None], strict=True):
            number = markers[at].number
            if number:
                leads_on = following is not None and _follows(markers[at], markers[following])
                is_listed = number[-1] == 1 or leads_on or bool(seen & {number[:-1], (*number[:-1], number[-1] - 1)})
            else:
                is_listed = len(members) > 1
            # An excerpt may hold any article, but a mere list of articles has no provisions.
            has_provision = "。" in lines[at] or (at + 1 < len(lines) and following != at + 1)
            if not (is_listed or (markers[at].text[0] == "第" and has_provision)):
                yield at
            seen.add(number)


def _counted(markers: Sequence[Marker]) -> set[int]:
    """The markers that go on from the one before of their style, and those that they go on from."""
    counted = set()
    last: dict[str, int] = {}
    in_article = False
    for at, marker in enumerate(markers):
        if marker.style == "条":
            in_article = True
            last.pop("1", None)
        if marker.style not in _IN_SEQUENCE_ONLY:
            continue
        before = last.get(marker.style)
        second_paragraph = before is None and marker.number == (2,)  # the first goes unnumbered
        if before is not None and _follows(markers[before], marker) and (before in counted or _opens(markers[before])):
            counted |= {before, at}
        elif in_article and (marker.style == "一" or second_paragraph):
            counted.add(at)
        if at in counted or _opens(marker):
            last[marker.style] = at
    return counted


def _opens(marker: Marker) -> bool:
    return marker.text in ("ア", "イ") or marker.number[-1:] == (1,)


def _follows(before: Marker, marker: Marker) -> bool:
    if marker.style == "イ":
        return any(before.text + marker.text in order for order in (_IROHA, _AIUEO))
    *stem, last = marker.number
    if last == 1:  # 2.1 goes on from 2, and from 1.3
        return bool(stem) and (tuple(stem) == before.number or stem[0] == before.number[0] + 1)
    return before.number[: len(marker.number)] == (*stem, last - 1)

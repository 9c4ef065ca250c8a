"""Where running text can be cut: after a sentence, after a clause, or wherever it hurts least."""

import bisect
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from konkyo.core.patterns import lazy_pattern
from konkyo.core.spans import Range
from konkyo.text.morphemes import Morpheme, is_edge, read_morphemes

_BRACKETS = dict(zip("」』）)】］]〕〉》”", "「『（(【［[〔〈《“", strict=True))
_BRACKET = lazy_pattern(f"[{re.escape(''.join([*_BRACKETS, *_BRACKETS.values()]))}]")
_CLOSERS = re.escape("".join(_BRACKETS))
# In reviews and chats these end a sentence. A tick or a cross says yes or no, and is not one of them.
_FLOURISH = (
    r"(?:(?![✅✓-✘❌❎❓❔🚫])[☀-➿⭐🌀-🫿][\ufe0f\u200d]*|[…‥]|\.{3}|[(（][笑泣汗涙][)）]"
    r"|[(（](?=[^)）]{0,9}[\^＾´｀_＿≧∀ω▽])[^\dぁ-んァ-ン一-鿿()（）]{2,10}[)）])"
)
_AFTER_PREDICATE = r"(?:(?<=[でま]す|[しっ]た|せん|さい|[なたしよ]い)|(?<=[ぁ-ん][ねよ]))"
_LAST_STOP = lazy_pattern(rf"(?:[。.!\s]|{_AFTER_PREDICATE}{_FLOURISH}++)++$")
_STOP = lazy_pattern(
    rf"(?:{_AFTER_PREDICATE}{_FLOURISH}++|[。｡！？]|[!?](?![!-~]*[A-Za-z0-9=])|(?<![0-9０-９A-Za-zＡ-Ｚａ-ｚ])．"
    r"|(?<=[ぁ-ん])\.|(?<=[a-z]{3})\.(?= [A-Z]))"
    rf"[。｡！？!?．.]*+(?P<closed>[{_CLOSERS}]*+)"
)
_QUOTING = lazy_pattern(r"\s*(?:[、,]|と(?!ても|ころ|き|り|も)|って|など|の(?!ど)|を|が|は(?![いじず])|です)")
_COMMA = lazy_pattern(r"[、､，]|,(?![0-9])")
_COMPOUND_PARTICLE = lazy_pattern(
    "(?:につ[いき]|に[お於]い|にとっ|に[よ依][っり]|に[関対際]し|に[あ当]た[っり]|に応じ|に[伴従][いっ]|に加え|に限り|に比べ"
    "|として|を[通除][じしきい]|を含め|をはじめ|ので|[のたる]とおり|通り|ずに|ないで|こと[でに])(?:まし)?て?$"
)
_TOPIC = lazy_pattern("[^、でにとて]は(?![いじずな])")
_SHORTEST_CLAUSE = 6
_LOOK_BACK = 16
# From the best place for a forced cut to the worst; each match ends at one.
_SEAMS = [
    lazy_pattern(seam)
    for seam in (
        rf"[。｡！？\n][{_CLOSERS}]*+",
        r"[、､，;；]|,(?![0-9])",
        r"[\s／・]",
        r"[ぁ-ん](?=[ァ-ヶ一-鿿])",
        r"[^0-9０-９A-Za-z.,](?=[^ぁ-ん])",
    )
]

ANALYSED_AT_ONCE = 2000  # characters once normalised, well within what Sudachi takes
_MOST_CHARACTERS_PER_UNIT = 16
# The same for a stretch: after a sentence, after a clause or a space, before a likely word. A stored classifier was
# trained on windows that end at these, so they stay as they are.
_PAUSES = [
    lazy_pattern(r"(?:[。！？!?｡]+[」』）)”]*|\.(?=\s)|[\r\n])\s*"),
    lazy_pattern(r"[、，､\s]+"),
    lazy_pattern(r"[ぁ-ん](?![ぁ-んー])"),
]


def sentence_ends(line: str) -> list[int]:
    """The offsets after each sentence but the last. A quotation stays whole, and with the words that report it."""
    inside = _bracketed(line)
    ends = [0]
    for stop in _STOP.finditer(line):
        if inside[stop.end() - 1] or stop.end() == len(line):
            continue
        if (stop["closed"] or stop[0][0] not in "。｡．.") and _QUOTING.match(line, stop.end()):
            continue
        # 株式会社（以下「会社」という。）は: an aside ends a sentence only if it is all of it.
        if stop["closed"][-1:] in ("）", ")") and not line[ends[-1] : stop.end()].lstrip().startswith(("（", "(")):
            continue
        ends.append(stop.end())
    return ends[1:]


def without_stop(sentence: str) -> str:
    """A sentence without the full stop, exclamation mark or emoji that ends it."""
    tail = _LAST_STOP.search(sentence, max(0, len(sentence) - 2 * _LOOK_BACK))
    return sentence[: tail.start()] if tail else sentence


def clause_ends(sentence: str) -> list[int]:
    """The offsets after each clause that says something by itself. A condition or a reason stays with its result."""
    inside = _bracketed(sentence)
    commas = [comma.end() for comma in _COMMA.finditer(sentence) if not inside[comma.start()]]
    ends = [0]
    for end, following in zip(commas, [*commas[1:], len(sentence)], strict=False):
        if min(end - ends[-1], len(sentence) - end) >= _SHORTEST_CLAUSE and _ends_clause(
            sentence[ends[-1] : end - 1], sentence[end:following]
        ):
            ends.append(end)
    return ends[1:]


def forced_cut(text: str) -> int:
    """The best place to cut two or more characters in two, well away from both ends."""
    margin = max(1, len(text) // 5)
    return _best_cut(text, range(margin, len(text) - margin + 1), _SEAMS, near=len(text) / 2)


def _ends_clause(clause: str, following: str) -> bool:
    tail = clause[-_LOOK_BACK:]
    if _COMPOUND_PARTICLE.search(tail):
        return False
    morphemes = read_morphemes(tail + "、")
    if len(morphemes) < 2:
        return False
    last = morphemes[-2]
    if last.pos[1] == "接続助詞":
        return last.surface in ("て", "で", "が", "し", "けど", "けれど")
    if last.pos[0] in ("動詞", "形容詞", "助動詞") and last.surface not in ("に", "で"):
        return last.pos[5].startswith("連用形") or last.surface == "ず"
    # 幅は30cm、高さは40cmです: each half has its own topic.
    has_topic = bool(_TOPIC.search(clause[-4 * _LOOK_BACK : -1]))
    if last.surface == "で":
        return has_topic or last.pos[0] == "助動詞"
    return (
        has_topic
        and last.surface not in ("は", "も", "ば", "たら", "なら", "ため", "場合", "とき", "際")
        and bool(_TOPIC.search(following))
    )


def _bracketed(text: str) -> bytearray:
    """A flag for each character from an opening bracket up to its closing one, if it has one."""
    opened: dict[str, list[int]] = {opening: [] for opening in _BRACKETS.values()}
    inside = bytearray(len(text))
    for found in _BRACKET.finditer(text):
        if found[0] in opened:
            opened[found[0]].append(found.start())
        elif waiting := opened[_BRACKETS[found[0]]]:
            start = waiting.pop()
            inside[start : found.start()] = b"\1" * (found.start() - start)
    return inside


def stretches(text: str, size: Callable[[str], int], limit: int) -> Iterator[Range]:
    """Ranges that cover the text from end to end, each of about `limit` in `size` at most."""
    start = 0
    while start < len(text):
        rest = text[start : start + _MOST_CHARACTERS_PER_UNIT * limit]
        length = len(rest) if size(rest) <= limit else _longest(rest, size, limit)
        if start + length < len(text):
            later_half = range(max(1, (length + 1) // 2), length + 1)
            length = _best_cut(text[start : start + length + 1], later_half, _PAUSES, near=length)
        yield start, start + length
        start += length


def long_morphemes(text: str, *, short: bool = False) -> list[Morpheme]:
    """`read_morphemes` for a text of any length."""
    parts = stretches(text, lambda part: len(unicodedata.normalize("NFKC", part)), ANALYSED_AT_ONCE)
    return [
        replace(m, start=start + m.start, end=start + m.end) if start else m
        for start, end in parts
        for m in read_morphemes(text[start:end], short=short)
    ]


def _best_cut(text: str, allowed: range, seams: Sequence[re.Pattern[str]], near: float) -> int:
    """The allowed offset at the best kind of seam that has one, and then the nearest."""
    edges = {at for at in allowed if is_edge(text, at)}
    for seam in seams:
        places = edges.intersection(found.end() for found in seam.finditer(text))
        if places:
            break
    else:
        places = edges or {int(near)}
    return min(sorted(places), key=lambda at: abs(at - near))


def _longest(text: str, size: Callable[[str], int], limit: int) -> int:
    """How many of the text's first characters fit, and at least one."""
    high = limit
    while size(text[:high]) <= limit:
        high *= 2
    return max(1, bisect.bisect_right(range(1, high), limit, key=lambda end: size(text[:end])))

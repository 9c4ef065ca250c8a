"""Morphemes of a text: normalised for reading, but with offsets into the text as it was given."""

import bisect
import functools
import importlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import sudachipy
import sudachipy.errors

from konkyo.core.forking import ForkSafeLock, cached_property
from konkyo.core.patterns import lazy_pattern
from konkyo.errors import KonkyoError
from konkyo.text.characters import Offsets, fold, is_edge

__all__ = ["KANJI", "Morpheme", "is_edge", "normalise", "read_morphemes"]

_lock = ForkSafeLock()  # a Sudachi tokenizer cannot be shared by threads

KANJI = re.compile("[\u3400-\u9fff\U00020000-\U0003ffff]")

_LETTER = "[ぁ-ゖァ-ヺー々\u3400-\u9fff]"
_GAP = lazy_pattern(f" (?<={_LETTER} ) {{0,8}}+(?={_LETTER}|[。、])")
# What justifying or wrapping leaves. A tab parts cells and an empty line parts paragraphs, whatever is around them.
_TYPESETTING = lazy_pattern(r"[^\S\t\r\n]*+(?:\r\n?|\n)?[^\S\r\n\t]*")
_HEADER_BYTES = 272  # of a dictionary
_LIGHT_VERBS = ("為る", "出来る", "致す", "下さる", "頂く")

# Before a figure a dash may be a minus sign.
_DASH = lazy_pattern("[-‐‒–—―−─](?<=[ァ-ヺ].)(?![0-9])")
_DASHED_KATAKANA = lazy_pattern("[ァ-ヺー](?:[ァ-ヺー]|[-‐‒–—―−─](?![0-9])){1,40}")
_KATAKANA_SENTENCE = lazy_pattern("[ァ-ヺー0-9 、。]{4,}(?:デス|デシタ|マス|マシタ|マセン|クダサイ)カ?[。!? ]*")
_NAME_JOINT = lazy_pattern("[・=゠](?<=[ァ-ヶー].)(?=[ァ-ヶ])")
_MAY_BE_MISREAD = lazy_pattern("[兼乙町市村区郡駅]|かね|カネ| [ァ-ヶ]")
_NUMBERED_PLACE = lazy_pattern("[一二三四五六七八九十百千]+[^0-9一二三四五六七八九十百千][町市村区郡駅]+")
_NOUN = ("名詞", "普通名詞", "一般", "*", "*", "*")
_PLACE_NAME = ("名詞", "固有名詞", "地名", "一般", "*", "*")
_PARTICLE = ("助詞", "格助詞", "*", "*", "*", "*")
_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}


@dataclass(slots=True, unsafe_hash=True)
class Morpheme:
    """One of Sudachi's units.

    `surface` is folded (see `characters.fold`), and leaves out a space or line break that fell inside the word or
    parted it from the word that it ends. `spelling` is its dictionary form, if that has a kanji that the lemma lacks:
    Sudachi takes 貼る for 張る. Like a `Word` and a `Phrase`, it is never changed, but a frozen one is slower to make.
    """

    start: int
    end: int
    surface: str
    lemma: str
    reading: str
    pos: tuple[str, ...]
    synonyms: tuple[int, ...] = ()
    spelling: str = ""
    blank: bool = False


class _Token(NamedTuple):
    """One unit of a trial analysis."""

    start: int
    end: int
    lemma: str
    pos: tuple[str, ...]
    known: bool


class _Trial:
    """A trial analysis of a text, which has its letters at `places` of a longer one. It is made on demand."""

    def __init__(self, text: str, places: Sequence[int], *, short: bool = True) -> None:
        self._text = text
        self._places = places
        self._mode = sudachipy.SplitMode.A if short else None

    @cached_property
    def _morphemes(self) -> list[Any]:
        with _lock:
            return list(_tokenizer().tokenize(self._text, self._mode))

    def __len__(self) -> int:
        return self._places[-1] + 1

    def __getitem__(self, offset: int) -> _Token:
        """The token at or next after an offset of the longer text."""
        letter = bisect.bisect_left(self._places, offset)
        m = self._morphemes[bisect.bisect_right(self._morphemes, letter, key=sudachipy.Morpheme.end)]
        return _token(m, self._places[m.begin()], self._places[m.end() - 1] + 1)


def read_morphemes(text: str, *, short: bool = False) -> list[Morpheme]:
    """Cut a text into morphemes that cover it from end to end, never inside a character as people see it.

    They are Sudachi's longest units or, if `short`, its shortest.
    """
    folded, offsets = fold(text)
    folded = _mend_long_vowels(folded)
    folded = _mend_katakana_sentence(folded)
    folded, offsets = _close_gaps(text, folded, offsets)
    folded, parted = _part_names(folded)
    morphemes: list[Morpheme] = []
    start = folded_start = 0
    with _lock:
        for m in _tokenizer().tokenize(parted, sudachipy.SplitMode.A if short else None):
            folded_end = m.end()
            end = offsets[folded_end] if offsets else folded_end
            if end is None or end == start:
                continue
            surface = folded[folded_start:folded_end]
            lemma = m.normalized_form() if m.begin() == folded_start and surface != "・" else surface
            reading, pos, synonyms = m.reading_form(), m.part_of_speech(), tuple(m.synonym_group_ids())
            spelling = ""
            if lemma != surface and pos[1] != "数詞" and _has_other_kanji(surface, lemma):
                spelling = m.dictionary_form()
                if pos[0] == "名詞" and not _can_be_read(lemma, reading):  # Sudachi takes 出国税 for 宿泊税
                    lemma, synonyms = spelling, ()
            morphemes.append(Morpheme(start, end, surface, lemma, reading, pos, synonyms, spelling, surface.isspace()))
            start, folded_start = end, folded_end
    return _corrected(morphemes) if _MAY_BE_MISREAD.search(folded) else morphemes


def normalise(text: str) -> str:
    """A term as its morphemes' surfaces spell it."""
    folded, _ = fold(text)
    return _mend_long_vowels(folded)


def _has_other_kanji(surface: str, lemma: str) -> bool:
    for kanji in KANJI.findall(surface):
        if kanji not in lemma:
            return bool(KANJI.search(lemma))
    return False


def _can_be_read(word: str, reading: str) -> bool:
    entries = _dictionary().lookup(word)
    return not len(entries) or any(entry.reading_form() == reading for entry in entries)


def _corrected(morphemes: list[Morpheme]) -> list[Morpheme]:
    """Put right what only a word's neighbours show."""
    corrected: list[Morpheme] = []
    for m in morphemes:
        if m.lemma == "兼ねる" and corrected and _is_verb_stem(corrected[-1]):
            m = replace(m, lemma="かねる")  # the ending that refuses, and not the verb of 部長を兼ねる
        elif m.surface in ("に", "で") and corrected and corrected[-1].surface == "乙":  # a party, and not "stylish"
            corrected[-1] = replace(corrected[-1], pos=_NOUN)
            m = replace(m, lemma=m.surface, pos=_PARTICLE)
        elif m.pos[0] in ("助詞", "助動詞") and "ァ" <= m.surface <= "ヶ" and corrected and corrected[-1].blank:
            m = replace(m, lemma=m.surface, pos=_NOUN)  # レオナルド ダ ヴィンチ
        elif m.surface[0] in "町市村区郡駅" and len(corrected) > 1 and corrected[-2].pos[1] == "数詞":
            parts = [*corrected[-2:], m]
            name = "".join(part.surface for part in parts)
            if _NUMBERED_PLACE.fullmatch(name) and parts[1].pos[0] in ("名詞", "接尾辞"):  # 十日町
                del corrected[-2:]
                m = Morpheme(parts[0].start, m.end, name, name, "".join(part.reading for part in parts), _PLACE_NAME)
        corrected.append(m)
    return corrected


def _is_verb_stem(morpheme: Morpheme) -> bool:
    """Sudachi takes the stem in お受けかねます for a noun."""
    inflected = morpheme.pos[0] in ("動詞", "助動詞") and morpheme.pos[5].startswith("連用形")
    return inflected or (morpheme.pos[0] == "名詞" and "ぁ" <= morpheme.surface[-1] <= "ん")


def _part_names(text: str) -> tuple[str, str]:
    """The text with ・ for each sign between the parts of a name, and a copy that Sudachi will cut at all of them.

    Its dictionary has some full names with ・, which would be one word, and two with a space.
    """
    if not _NAME_JOINT.search(text):
        return text, text
    text = _NAME_JOINT.sub("・", text)
    pieces = []
    for token in _tokens(text, short=False):
        piece = text[token.start : token.end]
        pieces.append(_NAME_JOINT.sub("/", piece) if token.pos[1] == "固有名詞" or not token.known else piece)
    return text, "".join(pieces)


def _mend_long_vowels(text: str) -> str:
    """Put ー for each dash after katakana that completes a word: メ-ル, but not ブラック-ホワイト."""
    return _DASHED_KATAKANA.sub(_with_long_vowels, text) if _DASH.search(text) else text


def _with_long_vowels(run: re.Match[str]) -> str:
    written = run[0]
    trial = _DASH.sub("ー", written)
    if trial == written:
        return written
    pieces: list[str] = []
    for token in _tokens(trial):
        is_word = token.known and token.pos[0] in ("名詞", "形状詞", "接頭辞", "接尾辞")
        spelling = trial if is_word else written
        pieces.append(spelling[token.start : token.end])
    return "".join(pieces)


def _mend_katakana_sentence(text: str) -> str:
    """Sudachi takes a sentence in katakana for one unknown noun, and would lose its negation. It can read hiragana."""
    if not _KATAKANA_SENTENCE.fullmatch(text) or all(token.known for token in _tokens(text)):
        return text
    return text.translate(_TO_HIRAGANA)


def _close_gaps(text: str, folded: str, offsets: Offsets) -> tuple[str, Offsets]:
    """Take out the spaces and line breaks that cut a word or its ending, and keep those that part two items."""
    if " " not in folded or not _GAP.search(folded):
        return folded, offsets
    offsets = offsets or list(range(len(folded) + 1))
    gaps: list[range] = []
    for spaces in _GAP.finditer(folded):
        start, end = offsets[spaces.start()], offsets[spaces.end()]
        if start is not None and end is not None and _TYPESETTING.fullmatch(text, start, end):
            gaps.append(range(*spaces.span()))

    if not gaps:
        return folded, offsets

    in_gaps = set().union(*gaps)
    letters = [i for i in range(len(folded)) if i not in in_gaps]
    spaced = _Trial(folded, range(len(folded)))
    unspaced = "".join([folded[i] for i in letters])
    joined = _Trial(unspaced, letters)
    compounds = _Trial(unspaced, letters, short=False)
    closed: set[int] = set()
    for gap in gaps:
        breaks_line = "\n" in text[offsets[gap.start] : offsets[gap.stop]]
        if breaks_line and _parts_short_items(gap, folded, spaced):
            continue
        in_compound = not breaks_line and _cuts_compound(gap, compounds)  # the line before may be a heading
        if in_compound or _cuts_word(gap, spaced, joined) or _cuts_affix(gap, folded, joined):
            closed.update(gap)

    if not closed:
        return folded, offsets
    kept = [i for i in range(len(folded)) if i not in closed]
    return "".join(folded[i] for i in kept), [0, *[offsets[i + 1] for i in kept]]


def _parts_short_items(gap: range, text: str, spaced: _Trial) -> bool:
    """Whether each side is a noun that stands alone, as in a list: 黒 over 色 is no 黒色, but nobody wraps so early."""
    before, after = spaced[gap.start - 1], spaced[gap.stop]
    neighbours = text[before.start - 1 : before.start] + text[after.end : after.end + 1]
    nouns = before.known and after.known and before.pos[0] == "名詞" and after.pos[0] in ("名詞", "接尾辞")
    return nouns and not re.search(_LETTER, neighbours)


def _cuts_word(gap: range, spaced: _Trial, joined: _Trial) -> bool:
    """Whether a gap is inside a word, unless that word is made by breaking another: 米 国産 holds no 米国."""
    word = joined[gap.start - 1]
    if word != joined[gap.stop] or not word.known or word.pos[1] == "数詞":
        return False
    if word.pos[0] != "名詞":
        return True
    for side in (spaced[gap.start - 1], spaced[gap.stop]):
        if side.known and side.pos[0] == "名詞" and (side.start < word.start or word.end < side.end):
            return False
    return True


def _cuts_compound(gap: range, compounds: _Trial) -> bool:
    """Whether a gap is inside one of the dictionary's compounds, in prose: two keywords would have no particle."""
    word = compounds[gap.start - 1]
    if word != compounds[gap.stop] or not word.known or word.pos[1] == "数詞" or word.end >= len(compounds):
        return False
    return compounds[word.end].pos[0] in ("助詞", "助動詞")


def _cuts_affix(gap: range, text: str, joined: _Trial) -> bool:
    """Whether a gap parts a word from its particle, ending, prefix or suffix."""
    before, after = joined[gap.start - 1], joined[gap.stop]
    if before == after:
        return False
    if after.pos[0] in ("助詞", "助動詞", "補助記号"):
        return True
    if after.pos[1] == "非自立可能":
        inflected = before.pos[5].startswith(("連用形", "未然形")) or before.pos[0] == "助詞"
        return inflected or after.lemma in _LIGHT_VERBS
    # An affix can also be an item by itself, as 無 and 色 are in a spec line. In prose a particle stands beside it.
    if before.pos[0] == "接頭辞":
        return before.start == 0 or joined[before.start - 1].pos[0] == "助詞" or text[before.start - 1] in "、。"
    return after.pos[0] == "接尾辞" and after.end < len(text) and joined[after.end].pos[0] in ("助詞", "助動詞")


def _tokens(text: str, *, short: bool = True) -> list[_Token]:
    with _lock:
        morphemes = _tokenizer().tokenize(text, sudachipy.SplitMode.A if short else None)
    return [_token(m, m.begin(), m.end()) for m in morphemes if m.begin() < m.end()]


def _token(m: Any, start: int, end: int) -> _Token:
    # Sudachi joins stray katakana into one word, and can report the result as known.
    made_up = m.is_oov() or ("ァ" <= m.surface()[0] <= "ー" and not _dictionary().lookup(m.surface()))
    return _Token(start, end, m.normalized_form(), m.part_of_speech(), not made_up)


@functools.cache
def _tokenizer() -> Any:
    return _dictionary().create(sudachipy.SplitMode.C)


@functools.cache
def _dictionary() -> Any:
    # Sudachi's defaults, less the plugin that drops kana in brackets as a reading: it would lose 重量(ケース).
    long_vowels = {"prolongedSoundMarks": list("ー-⁓〜〰"), "replacementSymbol": "ー"}
    plugins = [
        {"class": "com.worksap.nlp.sudachi.DefaultInputTextPlugin"},
        {"class": "com.worksap.nlp.sudachi.ProlongedSoundMarkPlugin", **long_vowels},
    ]
    try:
        _check_dictionary_file()
        return sudachipy.Dictionary(sudachipy.Config(system="core", inputTextPlugin=plugins))
    except (ImportError, OSError, sudachipy.errors.SudachiError):
        # Sudachi's own message can quote the whole file.
        raise KonkyoError(
            "Sudachi's dictionary is missing, damaged or unreadable: pip install --force-reinstall sudachidict-core"
        ) from None


def _check_dictionary_file() -> None:
    """Sudachi panics on a file that is missing or empty, and loads one that has lost its end."""
    package = Path(importlib.import_module("sudachidict_core").__path__[0])
    size = (package / "resources/system.dic").stat().st_size
    if size < _HEADER_BYTES:
        raise OSError("the file has no header")
    # importlib.metadata would find the record too, but takes longer to import than the dictionary to open.
    for record in package.parent.glob("[Ss]udachi[Dd]ict_core-*.dist-info/RECORD"):
        installed = re.search(rb"/system\.dic,[^,]*,([0-9]+)", record.read_bytes())
        if installed and size < int(installed[1]):
            raise OSError("the file is shorter than when it was installed")

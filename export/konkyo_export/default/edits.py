"""Makes pairs from sentences that people wrote, by edits that keep their meaning and edits that change it."""

import itertools
import random
import re
import string
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from konkyo.core.spans import Range
from konkyo.text.morphemes import KANJI, Morpheme
from konkyo.text.phrases import LIGHT_WORDS, Group, Phrase
from konkyo.text.sentence import analyse
from konkyo.text.splitters import Splitter
from konkyo.text.traits import Trait
from konkyo_export.default.families import CHANGED, CLOSENESS, marked
from konkyo_export.default.lexicon import Lexicon
from konkyo_export.default.swaps import JOINERS, Swaps
from konkyo_export.phrase.examples import A_SAYS_MORE, DIFFERENT, SAME, Example, Label

Changes = dict[int, str]  # the new text of some of a sentence's tokens

_ARGUMENT = Trait.GA | Trait.WA | Trait.WO | Trait.NI | Trait.DE | Trait.KARA
_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
_LOAN_SPELLINGS = {
    "ヴァ": "バ",
    "ヴィ": "ビ",
    "ヴェ": "ベ",
    "ヴォ": "ボ",
    "ウィ": "ウイ",
    "ウェ": "ウエ",
    "ウォ": "ウオ",
}
_CAPITALS = re.compile("[A-Z]{1,4}")
_FIGURES = re.compile("[0-9０-９]+|[一二三四五六七八九]")
# Ways to end a clause after a verbal noun. Those of a line say the same.
_FORCES = [
    "する します するものとする するものとします いたします".split(),
    "しなければならない しなければなりません する必要がある しなくてはならない する義務を負う することを要する".split(),
    "することができる することができます できる できます してもよい できるものとする".split(),
    "してはならない してはなりません してはいけません することを禁ずる".split(),
    "するよう努めなければならない するよう努める するよう努めるものとする するよう努力しなければならない".split(),
    "しない しません しないものとする しないものとします いたしません".split(),
    "することを要しない する必要はない しなくてもよい する必要はありません".split(),
    "した しました いたしました".split(),
    "しなかった しませんでした".split(),
]
_FORCE_OF = {ending: number for number, endings in enumerate(_FORCES) for ending in endings}
_ALIKE_FORCES = ({0, 1}, {0, 7}, {3, 5}, {5, 6}, {5, 8})  # in a rule or a story, these can say the same


class Edit(NamedTuple):
    changes: Changes
    label: Label


class Editor:
    """One sentence as tokens, and the edits that it allows."""

    def __init__(self, text: str, splitter: Splitter, lexicon: Lexicon, rng: random.Random) -> None:
        self._lexicon = lexicon
        self._rng = rng
        self._phrases = analyse(text, splitter).phrases
        self._groups: list[Group] = []
        self._spans: list[range] = []  # the tokens of each phrase
        for phrase in self._phrases:
            self._spans.append(range(len(self._groups), len(self._groups) + len(phrase.groups)))
            self._groups += phrase.groups
        starts = [group.morphemes[0].start for group in self._groups]
        self.tokens = [text[start:end] for start, end in itertools.pairwise([*starts, len(text)])]
        self._nouns = [at for at, group in enumerate(self._groups) if _is_noun(group)]
        self._swaps = Swaps(self._groups, self.tokens)

    def pairs(self) -> Iterator[Example]:
        """Two rewordings that are the same, and the same two with a real edit to the second."""
        edit = self.real_edit()
        if not edit:
            return
        first, second = self._reworded(), self._reworded()
        order = self.reordered()
        as_written = range(len(self.tokens))
        same = marked(self.render(first, as_written), self.render(second, order), SAME)
        if same.a != same.b:
            yield same
        second |= edit.changes
        label, changed = edit.label, set(edit.changes)
        another = self._drop_modifier() if label == A_SAYS_MORE and self._rng.random() < 0.15 else None
        if another and changed.isdisjoint(another.changes):
            first |= another.changes
            changed |= set(another.changes)
            label = DIFFERENT
        yield marked(self.render(first, as_written, changed), self.render(second, order, changed), label)

    def real_edit(self) -> Edit | None:
        ways: dict[Callable[[], Edit | None], float] = {
            self._drop_modifier: 4,
            self._drop_item: 2,
            self._drop_qualifier: 1.5,
            self._drop_aside: 1,
            self._replace_noun: 2.5,
            self._change_letter: 0.7,
            self.swap: 5,
            self._change_number: 1,
            self._change_force: 2,
        }
        for way in self._rng.choices(list(ways), list(ways.values()), k=6):
            edit = way()
            if edit:
                return edit
        return None

    def swap(self) -> Edit | None:
        """Two parts whose roles differ change places."""
        swaps = self._swaps.harmful()
        if not swaps:
            return None
        [(x, y, _)] = self._rng.choices(swaps, [swap.weight for swap in swaps])
        return Edit(_replacing(x, self._swaps.text(y)) | _replacing(y, self._swaps.text(x)), CHANGED)

    def render(
        self, changes: Mapping[int, str], order: Iterable[int], changed: Iterable[int] = ()
    ) -> tuple[str, tuple[Range, ...]]:
        text, ranges = "", []
        for at in order:
            token = changes.get(at, self.tokens[at])
            if token and at in changed:
                ranges.append((len(text), len(text) + len(token)))
            text += token
        return text, tuple(ranges)

    def nouns_in(self, changes: Changes) -> list[str]:
        return [self._groups[at].morphemes[0].surface for at in self._nouns if at in changes]

    def _reworded(self) -> Changes:
        """Synonyms, other spellings, fewer commas and dots, a の less, another ending of the same force."""
        rng = self._rng
        changes = {}
        for at in rng.sample(self._nouns, min(len(self._nouns), 4)):
            noun = self._groups[at].morphemes[0]
            synonyms = self._lexicon.synonyms(noun)
            if synonyms and rng.random() < 0.4:
                changes[at] = rng.choice(synonyms)
            elif noun.pos[1] == "普通名詞" and KANJI.search(noun.surface) and rng.random() < 0.02:
                changes[at] = noun.reading.translate(_TO_HIRAGANA)
        for at, token in enumerate(self.tokens):
            after_particle = at > 0 and self._groups[at - 1].morphemes[-1].pos[0] == "助詞"
            between_nouns = at - 1 in self._nouns and at + 1 in self._nouns
            chances = {"、": 0.3 * after_particle, "の": 0.08 * between_nouns, "・": 0.2 * between_nouns}
            if rng.random() < chances.get(token, 0):
                changes[at] = ""
            for spelling, other in _LOAN_SPELLINGS.items():
                if spelling in token and rng.random() < 0.5:
                    changes[at] = token.replace(spelling, other)
        ending = self._ending()
        if ending and rng.random() < 0.5:
            changes |= _replacing(ending[0], rng.choice(_FORCES[ending[1]]))
        return changes

    def reordered(self) -> list[int]:
        """The tokens, often with two neighbouring arguments of a verb, or two items of a list, changed round."""
        order = list(range(len(self.tokens)))
        chunks = self._arguments()
        moves = [(x, y) for x, y in itertools.pairwise(chunks) if x.stop == y.start]
        items = self._swaps.harmless()
        if items and self._rng.random() < 0.7:
            x, y, _ = self._rng.choice(items)
            order[x.start : y.stop] = [*y, *range(x.stop, y.start), *x]
        elif moves and self._rng.random() < 0.7:
            x, y = self._rng.choice(moves)
            order[x.start : y.stop] = [*y, *x]
        return order

    def _arguments(self) -> list[range]:
        """The tokens of each run of phrases with a case particle at its end, that nothing before it modifies."""
        chunks = []
        start: int | None = 0
        for number, phrase in enumerate(self._phrases[:-1]):
            last = _last_word(phrase)
            if phrase.traits & Trait.PREDICATE or not phrase.traits & (_ARGUMENT | Trait.NO_):
                start = number + 1 if phrase.traits & Trait.COMMA and phrase.traits & Trait.PREDICATE else None
            elif last.pos[0] == "助詞" and last.surface != "の":
                if start is not None and not phrase.words[0].traits & Trait.LIGHT:
                    chunks.append(range(self._spans[start].start, self._spans[number].stop))
                start = number + 1
        return chunks

    def _listed(self) -> list[int]:
        """The tokens that join two nouns in a list, in random order."""
        joiners = [at for at, token in enumerate(self.tokens) if token in JOINERS - {"・"}]
        found = [at for at in joiners if at - 1 in self._nouns and at + 1 in self._nouns]
        return self._rng.sample(found, len(found))

    def _drop_modifier(self) -> Edit | None:
        """A phrase that modifies a noun, with its own modifiers; or a place, a time or a means."""
        choices: list[Sequence[int]] = []
        for number, (phrase, head) in enumerate(itertools.pairwise(self._phrases)):
            real_head = head.words[0].traits & (Trait.NOUN | Trait.NAME) and not head.words[0].traits & Trait.LIGHT
            if _modifies_noun(phrase) and real_head and not phrase.words[0].traits & (Trait.PRONOUN | Trait.LIGHT):
                first = number
                while first and _modifies_noun(self._phrases[first - 1]):
                    first -= 1
                if not first or not _last_word(self._phrases[first - 1]).pos[5].startswith("連体形"):
                    choices.append(range(self._spans[first].start, self._spans[number].stop))
        for chunk in self._arguments():
            if "".join(self.tokens[chunk.stop - 2 : chunk.stop]).rstrip("、").endswith(("で", "から", "年に", "日に")):
                choices.append(chunk)
        return Edit(_replacing(self._rng.choice(choices), ""), A_SAYS_MORE) if choices else None

    def _drop_item(self) -> Edit | None:
        for at in self._listed():
            if at + 2 not in self._nouns and self.tokens[at + 2 : at + 3] != ["の"]:
                return Edit({at: "", at + 1: ""}, A_SAYS_MORE)
        return None

    def _drop_qualifier(self) -> Edit | None:
        """The first noun of a compound."""
        firsts = [at for at in self._nouns if at + 1 in self._nouns and at - 1 not in self._nouns]
        firsts = [at for at in firsts if self._groups[at].morphemes[0].pos[2] != "人名"]
        return Edit({self._rng.choice(firsts): ""}, A_SAYS_MORE) if firsts else None

    def _drop_aside(self) -> Edit | None:
        """A remark in brackets that is more than a reading or another name, or a condition that opens the sentence."""
        opening = 0
        for at, token in enumerate(self.tokens):
            if token in ("(", "（"):
                opening = at
            elif token in (")", "）") and opening and at - opening > 4:
                return Edit(_replacing(range(opening, at + 1), ""), A_SAYS_MORE)
            elif token == "、" and "".join(self.tokens[:at]).endswith(("場合", "場合は", "ときは", "場合には", "限り")):
                return Edit(_replacing(range(at + 1), ""), A_SAYS_MORE)
        return None

    def _replace_noun(self) -> Edit | None:
        if not self._nouns:
            return None
        at = self._rng.choice(self._nouns)
        noun = self._groups[at].morphemes[0]
        others = self._lexicon.neighbours(noun.lemma, noun.pos[:3], noun.synonyms)
        if KANJI.search(noun.surface) and self._rng.random() < 0.25:
            others = self._lexicon.homophones(noun) or others
        return Edit({at: self._rng.choice(others)}, CHANGED) if others else None

    def _change_letter(self) -> Edit | None:
        """Of a grade, a size or an abbreviation."""
        capitals = [at for at, token in enumerate(self.tokens) if _CAPITALS.fullmatch(token)]
        if not capitals:
            return None
        at = self._rng.choice(capitals)
        token = self.tokens[at]
        return Edit({at: token[:-1] + self._rng.choice(string.ascii_uppercase.replace(token[-1], ""))}, CHANGED)

    def _change_number(self) -> Edit | None:
        values = [at for at, group in enumerate(self._groups) if group.value and _FIGURES.search(self.tokens[at])]
        if not values:
            return None
        at = self._rng.choice(values)

        def other(found: re.Match[str]) -> str:
            if found[0].isdigit():
                return str(int(found[0]) + self._rng.choice([1, 2, 3, 10]))
            return self._rng.choice("二三四五六七八九".replace(found[0], ""))

        return Edit({at: _FIGURES.sub(other, self.tokens[at], 1)}, CHANGED)

    def _change_force(self) -> Edit | None:
        ending = self._ending()
        if not ending:
            return None
        tokens, own = ending
        others = [number for number in range(len(_FORCES)) if number != own and {number, own} not in _ALIKE_FORCES]
        return Edit(_replacing(tokens, self._rng.choice(_FORCES[self._rng.choice(others)])), CHANGED)

    def _ending(self) -> tuple[range, int] | None:
        """The tokens that end the sentence after a verbal noun, and their force."""
        stop = len(self.tokens) - (self.tokens[-1] == "。")
        for start in range(max(1, stop - 10), stop):
            force = _FORCE_OF.get("".join(self.tokens[start:stop]))
            if force is not None and self._groups[start - 1].morphemes[-1].pos[2] == "サ変可能":
                return range(start, stop), force
        return None


def edited_paraphrase(example: Example, editor: Editor) -> Example | None:
    """A paraphrase with a real edit to B, which `editor` holds. The nouns that it touches must be in A too."""
    edit = editor.real_edit()
    if not edit or not all(noun in example.a for noun in editor.nouns_in(edit.changes)):
        return None
    if edit.label == A_SAYS_MORE and not editor.nouns_in(edit.changes):
        return None
    text, _ = editor.render(edit.changes, range(len(editor.tokens)))
    return Example(example.a, text, edit.label, CLOSENESS[edit.label]) if text.strip() else None


def rearranged_paraphrases(example: Example, editor: Editor) -> Iterator[Example]:
    """A paraphrase whose B, which `editor` holds, is in another order: harmlessly, and with two parts swapped too."""
    edit, order = editor.swap(), editor.reordered()
    if edit:
        yield replace(example, b=editor.render({}, order)[0])
        yield Example(example.a, editor.render(edit.changes, order)[0], CHANGED, CLOSENESS[CHANGED])


def _is_noun(group: Group) -> bool:
    word = group.morphemes[0]
    named = word.pos[1] == "固有名詞" or (word.pos[1] == "普通名詞" and word.pos[2] != "副詞可能")
    return named and not group.value and word.lemma not in LIGHT_WORDS and not word.surface.isascii()


def _last_word(phrase: Phrase) -> Morpheme:
    words = [word for group in phrase.groups for word in group.morphemes]
    return next((word for word in reversed(words) if word.pos[0] != "補助記号"), words[-1])


def _modifies_noun(phrase: Phrase) -> bool:
    last = phrase.groups[-1].morphemes[-1]
    adjective = phrase.words[-1].traits & Trait.ADJECTIVE and last.pos[5].startswith("連体形")
    return bool(last.surface == "の" or (adjective and not phrase.traits & Trait.NEGATED))


def _replacing(tokens: Sequence[int], text: str) -> Changes:
    return dict.fromkeys(tokens, "") | {tokens[0]: text}

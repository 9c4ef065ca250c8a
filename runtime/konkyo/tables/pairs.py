"""Tables of text pairs, and what their labels mean."""

import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from konkyo.errors import InputError
from konkyo.tables.columns import Column, fold
from konkyo.tables.reader import open_table
from konkyo.tables.rows import TableRow, check_row

A_NAMES = ("a", "sentence1", "文A", "文1", "sentence_a", "text_a", "text1", "変更前", "旧")
B_NAMES = ("b", "sentence2", "文B", "文2", "sentence_b", "text_b", "text2", "変更後", "新")
LABEL_NAMES = ("label", "score", "ラベル", "rating", "similarity", "正解", "判定", "類似度", "スコア")

SIMILAR_WORDS = {"similar", "same", "true", "yes", "類似", "同じ", "同義", "はい", "○", "〇", "◯"}
DISSIMILAR_WORDS = {"dissimilar", "different", "false", "no", "非類似", "違う", "異なる", "いいえ", "×", "✕", "✗"}
MEANING_WORDS = {fold(word): word for word in ("same", "a_says_more", "b_says_more", "conflict", "different")}
ENTAILMENT_LABELS = ("entailment", "neutral", "contradiction")
ENTAILMENT_WORDS = dict(zip((*ENTAILMENT_LABELS, "含意", "中立", "矛盾"), 2 * ENTAILMENT_LABELS, strict=True))

# The paper's bands on the scale of 0 to 5.
SIMILAR_FROM = 3.8
DISSIMILAR_FROM, DISSIMILAR_TO = 2.0, 2.6
MIDDLE_RATING = (DISSIMILAR_TO + SIMILAR_FROM) / 2

MOST_LABELS = 100  # a column with more holds texts or ids


@dataclass(frozen=True)
class LabelledPair:
    """Two texts and whether they mean the same.

    `rating` and `meaning` are set only in a file that has them, and `label` in one with a set of labels of its own.
    """

    number: int
    a: str
    b: str
    similar: bool
    rating: float | None
    meaning: str | None = None
    label: str | None = None


@dataclass(frozen=True)
class LabelledPairs:
    """The pairs of a file, and how many were left out for a rating outside the bands."""

    pairs: list[LabelledPair]
    left_out: int


def pair_columns(a: str | None = None, b: str | None = None) -> dict[str, Column]:
    """Describe the two text columns, with the names that the user chose, if any."""
    return {"a": Column(A_NAMES, a), "b": Column(B_NAMES, b)}


def read_labelled_pairs(
    path: Path,
    *,
    a: str | None = None,
    b: str | None = None,
    label: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    bands: bool = True,
    entailment: bool = False,
    similar_label: str | None = None,
) -> LabelledPairs:
    """Read pairs labelled by words, by 0 and 1, by meanings, or by ratings: without `bands`, all of 0 to 5.

    With `entailment` they may have its labels too. With `similar_label` they may have any, of which that means similar.
    """
    columns = pair_columns(a, b) | {"label": Column(LABEL_NAMES, label, exact=True)}
    with open_table(path, columns, sheet, encoding) as table:
        rows = []
        for row in table:
            check_row(row, path)
            rows.append(row)
    if similar_label is not None:
        return _by_own_labels(rows, similar_label, path)
    if entailment and any(fold(row.fields["label"]) in ENTAILMENT_WORDS for row in rows):
        return _by_entailment(rows, path)
    return _by_closeness([(row, _label(row, path)) for row in rows], bands)


def _by_own_labels(rows: list[TableRow], similar_label: str, path: Path) -> LabelledPairs:
    names: dict[str, str] = {}  # a label is spelled as it first appears
    pairs = []
    for row in rows:
        key = fold(row.fields["label"])
        name = names.setdefault(key, " ".join(row.fields["label"].split()))
        similar = key == fold(similar_label)
        pairs.append(LabelledPair(row.number, row.fields["a"], row.fields["b"], similar, None, label=name))
    if len(names) > MOST_LABELS:
        raise InputError(f"{path} has {len(names):,} different labels: choose another column with --column-label")
    if fold(similar_label) not in names:
        raise InputError(
            f"--similar-label {similar_label} is not one of the labels of {path}: {', '.join(names.values())}"
        )
    return LabelledPairs(pairs, left_out=0)


def _by_entailment(rows: list[TableRow], path: Path) -> LabelledPairs:
    pairs = []
    for row in rows:
        name = ENTAILMENT_WORDS.get(fold(row.fields["label"]))
        if name is None:
            raise InputError(
                f"{path}, row {row.number}: the label {row.fields['label']!r} is not entailment, neutral or "
                "contradiction; to learn other labels, name the one that means similar with --similar-label"
            )
        pairs.append(LabelledPair(row.number, row.fields["a"], row.fields["b"], name == "entailment", None, label=name))
    return LabelledPairs(pairs, left_out=0)


def _by_closeness(rows: list[tuple[TableRow, bool | float]], bands: bool) -> LabelledPairs:
    rated = any(value not in (0, 1) for _, value in rows)
    words = {fold(row.fields["label"]) for row, _ in rows}
    by_meaning = bool(words & MEANING_WORDS.keys() - {"same", "different"})  # those two alone are yes and no
    pairs = []
    for row, value in rows:
        rating = value if rated and not isinstance(value, bool) else None
        similar = bool(value) if rating is None else _band(rating) if bands else rating >= MIDDLE_RATING
        meaning = MEANING_WORDS.get(fold(row.fields["label"])) if by_meaning else None
        if similar is not None:
            pairs.append(LabelledPair(row.number, row.fields["a"], row.fields["b"], similar, rating, meaning))
    return LabelledPairs(pairs, left_out=len(rows) - len(pairs))


def _label(row: TableRow, path: Path) -> bool | float:
    text = row.fields["label"]
    if (word := fold(text)) in SIMILAR_WORDS | DISSIMILAR_WORDS | MEANING_WORDS.keys():
        return word in SIMILAR_WORDS
    with suppress(ValueError):
        if 0 <= (number := float(unicodedata.normalize("NFKC", text))) <= 5:
            return round(number, 6)  # 3.8 that has been through float32 is 3.79999995
    raise InputError(
        f"{path}, row {row.number}: unknown label {text!r}; use similar/dissimilar, 類似/非類似, ○/×, 1/0 "
        "or a rating from 0 to 5, or choose another column with --column-label"
    )


def _band(rating: float) -> bool | None:
    if rating >= SIMILAR_FROM:
        return True
    return False if DISSIMILAR_FROM <= rating <= DISSIMILAR_TO else None

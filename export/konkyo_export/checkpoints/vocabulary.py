"""Trims a multilingual tokenizer to Japanese, common English and the training text."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

import sudachipy
from tokenizers import Tokenizer
from transformers import PreTrainedTokenizerFast

SMALL_VOCABULARY = 64_000  # up to this size it was made for one or two languages, and stays whole
COMMON_LATIN_PIECES = 8_000
FEWEST_TEXTS = 3  # that a piece must occur in, so that the vocabulary gives no single training text away

_BYTES = [f"<0x{byte:02X}>" for byte in range(256)]
_BYTE_SCORE = -1000.0  # so that a text that spells one of them is still read as text
_GREEK_OR_CYRILLIC = re.compile("[\u0370-\u04ff]")


def trim(tokenizer: Any, texts: Iterable[str]) -> tuple[Any, list[int | None]] | None:
    """The new tokenizer and each token's old id, which a new token lacks. None if it is of a kind that stays as it is.

    Every character that had a token keeps one, so other text is only read in shorter pieces. A Unigram model reads the
    characters that it never knew as bytes, where it took them all for one token.
    """
    if not tokenizer.is_fast:
        return None
    settings = json.loads(tokenizer.backend_tokenizer.to_str())
    model, old_ids = settings["model"], tokenizer.get_vocab()
    if model["type"] not in ("Unigram", "WordPiece"):
        return None

    needed = {token["content"] for token in settings["added_tokens"]} | {*_BYTES, *_in_use(tokenizer, texts)}
    # RoBERTa counts positions from the padding token's id, so that must not move.
    needed |= {piece for piece, number in old_ids.items() if number <= tokenizer.pad_token_id}
    pieces = _trim_unigram(model, needed) if model["type"] == "Unigram" else _trim_wordpiece(model, needed)
    pieces = list(dict.fromkeys([*pieces, *(token["content"] for token in settings["added_tokens"])]))
    _renumber(settings, {piece: number for number, piece in enumerate(pieces)})
    trimmed = PreTrainedTokenizerFast(
        tokenizer_object=Tokenizer.from_str(json.dumps(settings)),
        model_input_names=tokenizer.model_input_names,
        model_max_length=tokenizer.model_max_length,
        **tokenizer.special_tokens_map,
    )
    return trimmed, [old_ids.get(piece) for piece in pieces]


def _trim_unigram(model: dict[str, Any], needed: set[str]) -> list[str]:
    scores = dict(model["vocab"])
    unknown = model["vocab"][model["unk_id"]][0]
    kept = _choose(sorted(scores, key=lambda piece: -scores[piece]), needed | {unknown}, "▁", "")
    pieces = [piece for piece in scores if piece in kept]
    pieces += [piece for piece in _BYTES if piece not in scores]
    model["vocab"] = [(piece, scores.get(piece, _BYTE_SCORE)) for piece in pieces]
    model["unk_id"] = pieces.index(unknown)
    model["byte_fallback"] = True
    return pieces


def _trim_wordpiece(model: dict[str, Any], needed: set[str]) -> list[str]:
    by_id = sorted(model["vocab"], key=model["vocab"].get)  # which is roughly by frequency
    prefix = model["continuing_subword_prefix"]
    kept = _choose(by_id, needed | {model["unk_token"]}, prefix, prefix)
    pieces = [piece for piece in by_id if piece in kept]
    model["vocab"] = {piece: number for number, piece in enumerate(pieces)}
    return pieces


def _choose(by_frequency: list[str], needed: set[str], mark: str, inner_mark: str) -> set[str]:
    """`mark` may start a piece, and `inner_mark` starts each that goes on from another."""
    known = set(by_frequency)
    if len(known) <= SMALL_VOCABULARY:
        return known
    dictionary = sudachipy.Dictionary(dict="core")  # it has the English words that Japanese text uses
    kept, latin = set(needed), 0
    for piece in by_frequency:
        text = piece.removeprefix(mark)
        first = piece[: len(inner_mark) + 1] if piece.startswith(inner_mark) else piece[0]
        characters = {first, *(inner_mark + character for character in piece.removeprefix(first))}
        if piece == first or not characters <= known:  # nothing shorter could spell it
            kept.add(piece)
        elif text.isascii():
            latin += 1
            if latin <= COMMON_LATIN_PIECES or len(dictionary.lookup(text.lower())):
                kept.add(piece)
        elif _is_japanese(text):
            kept.add(piece)
    return kept


def _is_japanese(text: str) -> bool:
    """Shift_JIS has Japanese characters and signs, without simplified Chinese."""
    try:
        text.encode("cp932")
    except UnicodeEncodeError:
        return False
    return not _GREEK_OR_CYRILLIC.search(text)


def _in_use(tokenizer: Any, texts: Iterable[str]) -> set[str]:
    counts: Counter[str] = Counter()
    for text in set(texts):
        counts.update(set(tokenizer.tokenize(text)))
    return {piece for piece, count in counts.items() if count >= FEWEST_TEXTS}


def _renumber(settings: dict[str, Any], ids: dict[str, int]) -> None:
    """Put the new ids wherever a tokenizer's file repeats them."""
    settings["padding"] = settings["truncation"] = None
    for token in settings["added_tokens"]:
        token["id"] = ids[token["content"]]
    processor = settings["post_processor"] or {}
    for step in processor.get("processors", [processor]):
        for special in step.get("special_tokens", {}).values():
            special["ids"] = [ids[token] for token in special["tokens"]]
        for role in step.keys() & {"cls", "sep"}:
            step[role][1] = ids[step[role][0]]

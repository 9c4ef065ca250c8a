"""Stretches of a user's text."""

import itertools
import operator
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

from konkyo.core.records import Record
from konkyo.errors import InputError

Range = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Span(Record):
    """`text` is `source[start:end]` in code points; the UTF-16 offsets are for Qt, .NET and browsers."""

    text: str
    start: int
    end: int
    utf16_start: int
    utf16_end: int

    @classmethod
    def of(cls, source: str, start: int, end: int, *more: Any) -> Self:
        """`more` are a subclass's own fields."""
        text = source[start:end]
        before = _utf16_length(source[:start])
        return cls(text, start, end, before, before + _utf16_length(text), *more)


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16")) // 2 - 1  # less the byte order mark: with "-le" Python looks up a codec


Spans = Iterable[Span | tuple[int, int] | None]


def checked_ranges(text: str, spans: Spans, name: str) -> tuple[Range, ...]:
    """The spans' offsets, in order and each once. None, as on the empty side of evidence, masks nothing."""
    if not isinstance(spans, Iterable):
        raise InputError(f"the masks of {name} must be a list of spans, not {type(spans).__name__}")
    ranges = sorted({_range(text, span, name) for span in spans if span is not None})
    for first, second in itertools.pairwise(ranges):
        if second[0] < first[1]:
            raise InputError(f"the masks {first} and {second} of {name} overlap")
    return tuple(ranges)


def _range(text: str, span: Span | tuple[int, int], name: str) -> Range:
    try:
        start, end = (span.start, span.end) if isinstance(span, Span) else map(operator.index, span)
    except (TypeError, ValueError):
        raise InputError(f"each mask of {name} must be a Span, or a start and an end as whole numbers") from None
    if not 0 <= start < end <= len(text):
        raise InputError(f"the mask {start, end} of {name} must have 0 <= start < end <= {len(text)}")
    if isinstance(span, Span) and span.text != text[start:end]:
        raise InputError(f"the mask {start, end} of {name} is a span of another text")
    return start, end

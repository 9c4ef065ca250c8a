"""A stretch of a user's text."""

from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True, slots=True)
class Span:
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

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__match_args__}  # with a subclass's fields


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2

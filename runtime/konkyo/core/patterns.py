"""Regular expressions that cost nothing until they are used."""

import re
from typing import Any, cast


def lazy_pattern(pattern: str) -> re.Pattern[str]:
    """`re.compile`, put off until the first use. A range of kanji takes a millisecond, and most runs need few."""
    return cast("re.Pattern[str]", _LazyPattern(pattern))


class _LazyPattern:
    def __init__(self, pattern: str) -> None:
        self.pattern = pattern

    def __getattr__(self, name: str) -> Any:
        value = getattr(re.compile(self.pattern), name)
        setattr(self, name, value)
        return value

"""Turns results into JSON values."""

import dataclasses
import functools
from collections.abc import Mapping
from typing import Any

# The metadata of a field whose key is left out while its value is None.
OMIT_NONE = {"omit_none": True}

_SCALARS = frozenset([str, int, float, bool, type(None)])


class Record:
    """The base of a dataclass whose fields are its JSON keys, in order."""

    __slots__ = ()

    def to_dict(self) -> dict[str, Any]:
        """Plain dicts, lists and scalars, ready for `json.dumps`."""
        return _as_dict(self)


def _as_dict(record: object) -> dict[str, Any]:
    values = {}
    for name, omit_none in _keys(record.__class__):  # type: ignore[arg-type]
        value = getattr(record, name)
        if type(value) not in _SCALARS:
            values[name] = _as_json(value)
        elif value is not None or not omit_none:
            values[name] = value
    return values


def _as_json(value: Any) -> Any:
    if type(value) in _SCALARS:
        return value
    if isinstance(value, Record):
        return value.to_dict()
    if isinstance(value, list | tuple):
        return [_as_json(item) for item in value]
    if isinstance(value, Mapping):
        return {key: _as_json(item) for key, item in value.items()}
    return _as_dict(value) if dataclasses.is_dataclass(value) else value


@functools.cache
def _keys(kind: type[Any]) -> list[tuple[str, bool]]:
    return [(field.name, "omit_none" in field.metadata) for field in dataclasses.fields(kind)]

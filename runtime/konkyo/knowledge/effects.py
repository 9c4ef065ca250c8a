"""What a result says of each entity that its model was given."""

from dataclasses import dataclass
from typing import Literal

from konkyo.knowledge.entities import Entities
from konkyo.knowledge.linking import Link
from konkyo.span import Span

Side = Literal["a", "b"]


@dataclass(frozen=True, slots=True)
class LinkedEntity(Span):
    """Words that were linked to an entity. `effect` is the fall in log-odds when the model gets the words without it.

    `side` tells which text of a pair they are in.
    """

    entity: str
    description: str
    effect: float
    side: Side | None


def linked_entity(entities: Entities, text: str, link: Link, effect: float, side: Side | None = None) -> LinkedEntity:
    return LinkedEntity.of(text, link.start, link.end, *entities.describe(link.row), effect, side)

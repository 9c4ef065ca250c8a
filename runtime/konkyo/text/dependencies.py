"""Which phrase each phrase depends on: in Japanese, nearly always the nearest later one of the right kind."""

from collections.abc import Sequence

from konkyo.text.traits import CASES, Trait

NO_HEAD = -1

_GOES_ON = Trait.COMMA | Trait.TE | Trait.IF
_PARTICLES = CASES | Trait.MO | Trait.ONLY
_ADJECTIVAL = Trait.PREDICATE | Trait.ADJECTIVE | Trait.OTHER
_NOT_NOMINAL = Trait.VERB | Trait.ADJECTIVE | Trait.ADVERB | Trait.OTHER
_ARGUMENT = _PARTICLES & ~(Trait.NO_ | Trait.TO)


def find_heads(phrases: Sequence[int]) -> list[int]:
    """From the traits of a text's phrases, the place of each one's head."""
    heads = []
    noun = predicate = clause = NO_HEAD  # the nearest of each; a clause is a predicate that modifies no noun
    for place in reversed(range(len(phrases))):
        traits = phrases[place]
        ends = place == len(phrases) - 1 or traits & Trait.FULL_STOP
        modifies_noun = not ends and noun == place + 1 and _may_modify_noun(traits)
        if ends:
            noun = predicate = clause = NO_HEAD
        if modifies_noun or (traits & Trait.NO_ and not traits & _ARGUMENT and noun != NO_HEAD):
            heads.append(noun)
        else:
            heads.append(clause if traits & (_GOES_ON | Trait.WA) else predicate)
        if not traits & _NOT_NOMINAL:
            noun = place
        if ends or traits & Trait.PREDICATE:
            predicate = place
            clause = clause if modifies_noun else place
    return heads[::-1]


def _may_modify_noun(traits: int) -> bool:
    """An adjective or a relative clause, or an item of a list."""
    if traits & _ADJECTIVAL:
        return not traits & (_GOES_ON | _PARTICLES)
    return not traits & (_ARGUMENT | Trait.ADVERB | Trait.TE)

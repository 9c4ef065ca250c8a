"""The grammatical traits of a word, as bits."""


class Trait:
    """Bundles hold a weight for each trait by its position: add new ones at the end. An enum would be slower."""

    # The word itself
    NOUN = 1 << 0
    NAME = 1 << 1
    PRONOUN = 1 << 2
    VERB = 1 << 3
    ADJECTIVE = 1 << 4
    ADVERB = 1 << 5
    AFFIX = 1 << 6
    SYMBOL = 1 << 7
    OTHER = 1 << 8
    LIGHT = 1 << 9  # する, こと and others with little meaning of their own
    VALUE = 1 << 10
    YES = 1 << 11  # ○
    NO = 1 << 12  # ×
    AT_MOST = 1 << 13
    BELOW = 1 << 14
    AT_LEAST = 1 << 15
    ABOVE = 1 << 16
    NEGATIVE = 1 << 17  # 不可, 非対応
    QUESTION_WORD = 1 << 18
    HEAD = 1 << 19  # the last word of its phrase
    # Its phrase
    NEGATED = 1 << 20
    PREDICATE = 1 << 21
    PAST = 1 << 22
    PASSIVE = 1 << 23
    CAUSATIVE = 1 << 24
    CAN = 1 << 25
    REQUEST = 1 << 26
    WISH = 1 << 27
    IF = 1 << 28
    QUESTION = 1 << 29
    COMMA = 1 << 30
    FULL_STOP = 1 << 31
    COLON = 1 << 32
    # The particles of its phrase
    GA = 1 << 33
    WA = 1 << 34
    WO = 1 << 35
    NI = 1 << 36
    DE = 1 << 37
    TO = 1 << 38
    NO_ = 1 << 39  # の
    MO = 1 << 40
    KARA = 1 << 41
    MADE = 1 << 42
    YORI = 1 << 43
    ONLY = 1 << 44
    TE = 1 << 45
    # The force of its phrase, as read from the whole sentence
    DENIED = 1 << 46  # NEGATED only says that there is a negation
    OBLIGED = 1 << 47
    PERMITTED = 1 << 48
    FORBIDDEN = 1 << 49
    NEEDLESS = 1 << 50
    ATTEMPTED = 1 << 51
    PARTLY_DENIED = 1 << 52
    POSSIBLE = 1 << 53
    CERTAIN = 1 << 54
    REGARDLESS = 1 << 55
    WHOLLY_DENIED = 1 << 56  # 全く…ない
    MOSTLY_DENIED = 1 << 57  # あまり…ない


TRAIT_NAMES = [name for name in vars(Trait) if name.isupper()]
JOINING = Trait.LIGHT | Trait.SYMBOL | Trait.PRONOUN | Trait.OTHER  # words that only join or point
CASES = Trait.GA | Trait.WA | Trait.WO | Trait.NI | Trait.DE | Trait.TO | Trait.NO_
CASES |= Trait.KARA | Trait.MADE | Trait.YORI
FORCES = Trait.OBLIGED | Trait.PERMITTED | Trait.FORBIDDEN | Trait.NEEDLESS | Trait.ATTEMPTED
FORCES |= Trait.PARTLY_DENIED | Trait.POSSIBLE | Trait.CERTAIN

import pytest

from konkyo.text.traits import TRAIT_NAMES, Trait

FORCES = [name for name in TRAIT_NAMES if getattr(Trait, name) > Trait.DENIED]


@pytest.mark.parametrize(
    ("text", "denied", "forces"),
    [
        ("雨の日は開けません", True, set()),
        ("雨の日しか開けません", False, set()),
        ("鍵しかない。扉は開かない。", True, set()),
        ("届け出なければならない", False, {"OBLIGED"}),
        ("届け出なくてはいけません", False, {"OBLIGED"}),
        ("届け出る必要があります", False, {"OBLIGED"}),
        ("届け出ざるを得ない", False, {"OBLIGED"}),
        ("届け出なくてもよい", True, {"NEEDLESS"}),
        ("届け出る必要はありません", True, {"NEEDLESS"}),
        ("届け出ることができる", False, {"PERMITTED"}),
        ("届け出ることができない", True, set()),
        ("届け出るよう努める", False, {"ATTEMPTED"}),
        ("登ってはならない", True, {"FORBIDDEN"}),
        ("登らないでください", True, {"FORBIDDEN"}),
        ("登るな", True, {"FORBIDDEN"}),
        ("登るべからず", True, {"FORBIDDEN"}),
        ("よく登るなと思う", False, set()),
        ("誰もが登るわけではない", False, {"PARTLY_DENIED"}),
        ("晴れるとは限りません", False, {"PARTLY_DENIED"}),
        ("全額は戻りません", True, {"PARTLY_DENIED"}),
        ("必ずしも戻りません", True, {"PARTLY_DENIED"}),
        ("全く戻りません", True, {"WHOLLY_DENIED"}),
        ("誰にも届かない", True, {"WHOLLY_DENIED"}),
        ("1円も戻りません", True, {"WHOLLY_DENIED"}),
        ("めったに戻りません", True, {"MOSTLY_DENIED"}),
        ("全額は戻るが、送料は戻らない", True, set()),
        ("余りを返さない", True, set()),
        ("部長を兼ねる", False, set()),
        ("お答えしかねます", True, set()),
        ("事故になりかねない", False, {"POSSIBLE"}),
        ("登れないことはない", False, {"POSSIBLE"}),
        ("登らずにはいられない", False, {"OBLIGED"}),
        ("送っていただけませんか", False, set()),
        ("請求することを妨げない", False, {"PERMITTED"}),
        ("登山を禁ずる", True, {"FORBIDDEN"}),
        ("晴れるかもしれない", False, {"POSSIBLE"}),
        ("経験を問わず歓迎する", False, {"REGARDLESS"}),
    ],
)
def test_what_endings_do(shipped, text, denied, forces):
    phrases = shipped.model.sentence(text).phrases
    assert sum(bool(phrase.traits & Trait.DENIED) for phrase in phrases) == denied
    assert {name for name in FORCES for phrase in phrases if phrase.traits & getattr(Trait, name)} == forces


@pytest.mark.parametrize(
    ("text", "potential"), [("書ける", True), ("帰れます", True), ("書く", False), ("食べれば", False)]
)
def test_a_potential_verb_is_told_from_its_plain_form(shipped, text, potential):
    assert bool(shipped.model.sentence(text).phrases[0].traits & Trait.CAN) == potential

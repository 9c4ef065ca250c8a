import pytest

from konkyo import KonkyoError
from konkyo.text.facts import Fact, Vocabulary
from konkyo.text.glossary import Glossary
from konkyo.text.morphemes import read_morphemes


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("子ども", "子供", {"SAME_WORD"}),
        ("1.2kg", "１２００グラム", {"SAME_VALUE"}),
        ("100MB", "100Mb", {"OTHER_VALUE"}),
        ("5kg以下", "5kg未満", {"SAME_VALUE", "OTHER_BOUND"}),
        ("5kg", "5m", set()),
        ("○", "×", {"OTHER_VALUE", "OTHER_POLARITY"}),
        ("対応", "非対応", {"NEGATED_WORD", "SHARED_KANJI", "OTHER_POLARITY"}),
        ("使える", "使えない", {"SAME_WORD", "OTHER_POLARITY"}),
        ("猫が", "犬が", {"LISTED_CONTRAST", "SAME_CASE"}),
        ("★", "♪", set()),
        ("𠮷", "𩸽", set()),
    ],
)
def test_facts(shipped, a, b, expected):
    vocabulary = Vocabulary({"猫": [[0, 0]], "犬": [[0, 1]]})
    a, b = shipped.sentence(a).phrases, shipped.sentence(b).phrases
    ((facts,),) = vocabulary.facts(a, b).tolist()
    assert {fact.name for fact in Fact if facts & fact} == expected
    assert vocabulary.facts(b, a).tolist() == [[facts]]


def test_the_glossary_finds_the_longest_term_under_its_standing_name():
    glossary = Glossary(["# 手当", "児童手当 ＝ 子ども手当 ≠ 児童扶養手当", "", "手当 = てあて"])
    found = glossary.find(read_morphemes("子ども手当と児童扶養手当"))
    assert [name for *_, name in found] == ["児童手当", "児童扶養手当"]
    assert ("児童扶養手当", "児童手当") in glossary.different


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["甲"], "line 1: expected terms"),
        (["甲 = 乙", "丙 ="], "line 2: expected terms"),
        (["甲 != 丙", "甲 = 乙", "丙 = 丁", "乙 = 丁"], "line 1: 甲 and 丙 are declared both"),
    ],
)
def test_a_bad_glossary_names_its_line(lines, message):
    with pytest.raises(KonkyoError, match=message):
        Glossary(lines)

import pytest

from konkyo import KonkyoError
from konkyo.text.facts import FACT_NAMES, Fact, Vocabulary, is_denied
from konkyo.text.glossary import Glossary
from konkyo.text.morphemes import read_morphemes
from konkyo.text.sentence import analyse
from konkyo.text.splitters import FastSplitter
from konkyo.text.traits import CASES


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("子ども", "子供", {"SAME_WORD"}),
        ("1.2kg", "１２００グラム", {"SAME_VALUE"}),
        ("100MB", "100Mb", {"OTHER_VALUE"}),
        ("5kg以下", "5kg未満", {"OTHER_VALUE", "OTHER_BOUND"}),
        ("5kg〜", "〜5kg", {"OTHER_VALUE", "OTHER_BOUND"}),
        ("5kg以上", "5kg未満", {"SAME_VALUE", "OTHER_BOUND", "COMPLEMENT"}),
        ("5kg以上", "5kg", {"SAME_VALUE", "OTHER_BOUND"}),
        ("NG", "OK", {"OTHER_POLARITY"}),
        ("5kg", "5m", {"OTHER_MEASURE"}),
        ("○", "×", {"OTHER_VALUE", "OTHER_POLARITY"}),
        ("対応", "非対応", {"NEGATED_WORD", "SHARED_KANJI", "SAME_LAST_KANJI", "OTHER_POLARITY"}),
        ("使える", "使えない", {"SAME_WORD", "OTHER_POLARITY"}),
        ("猫が", "犬が", {"LISTED_CONTRAST", "SAME_CASE"}),
        ("公園", "講演", {"HOMOPHONE"}),
        ("ヴォルデムシュ", "ボルデムシュ", {"LIKE_SPELLING", "SAME_SOUND"}),
        ("ビル", "ビール", set()),
        ("Zorgvin", "ゾルグヴィン", {"TRANSLITERATED"}),
        ("Pemberton", "ペンバートン", {"TRANSLITERATED"}),
        ("Pemberton", "ゾルグヴィン", set()),
        ("取扱い", "取り扱い", {"SAME_WORD"}),
        ("寄附", "寄付", {"SAME_WORD", "OTHER_KANJI"}),
        ("貼る", "張る", {"OTHER_KANJI", "HOMOPHONE", "LISTED_CONTRAST"}),
        ("出国税", "宿泊税", {"SHARED_KANJI", "SAME_LAST_KANJI"}),
        ("十日町", "六日町", {"SHARED_KANJI", "SAME_LAST_KANJI"}),
        ("1か月", "30日間", {"OTHER_VALUE"}),
        ("★", "♪", set()),
        ("𠮷", "𩸽", set()),
    ],
)
def test_facts(shipped, a, b, expected):
    vocabulary = Vocabulary({"猫": [[0, 0]], "犬": [[0, 1]], "貼る": [[1, 0]], "張る": [[1, 1]]})
    a, b = shipped.model.sentence(a).phrases, shipped.model.sentence(b).phrases
    ((facts,),) = vocabulary.facts(a, b).tolist()
    assert {name for name in FACT_NAMES if facts & getattr(Fact, name)} == expected
    assert vocabulary.facts(b, a).tolist() == [[facts]]


@pytest.mark.parametrize("joint", ["＝", " ", "　"])
@pytest.mark.parametrize("name", ["ジョン・スミス", "レオナルド・ダ・ヴィンチ", "ジャン・ポール・ゾルグヴィン"])
def test_a_name_has_the_same_words_whatever_joins_its_parts(shipped, name, joint):
    for text in (name, name.replace("・", joint)):
        assert [word.lemma for word in shipped.model.sentence(text).words] == name.split("・")


@pytest.mark.parametrize(
    ("a", "b"), [("9時〜17時", "9時から17時まで"), ("月曜〜金曜", "月曜から金曜まで"), ("乙に払う", "乙に、払う")]
)
def test_two_spellings_have_the_same_words_and_cases(shipped, a, b):
    def words(text):
        return [(word.lemma, word.value, word.traits & CASES) for word in shipped.model.sentence(text).words]

    assert words(a) == words(b)
    assert words(a)[0][2]


def test_the_glossary_finds_the_longest_term_under_its_standing_name():
    glossary = Glossary(["# 手当", "児童手当 ＝ 子ども手当 ≠ 児童扶養手当", "", "手当 = てあて  # 通称"])
    found = glossary.find(read_morphemes("子ども手当と児童扶養手当"))
    assert [name for *_, name in found] == ["児童手当", "児童扶養手当"]
    assert ("児童扶養手当", "児童手当") in glossary.different


def test_a_term_keeps_its_denial_and_takes_no_part_of_a_value(shipped):
    splitter = FastSplitter.load(shipped.model.bundle.path("splitter.json"))
    sentence = analyse("1万円はNG", splitter, Glossary(["円 = JPY", "不可 = NG"]))
    amount, denial = (word for phrase in sentence.phrases for word in phrase.words)
    assert (amount.value.amount, denial.lemma, is_denied(denial)) == (10_000, "不可", True)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        *(([line], "expected terms") for line in ("甲 =/= 乙", "甲 => 乙", "甲 | 乙", "甲 = 乙、丙", "甲 = 乙,,")),
        (["甲"], "line 1: expected terms"),
        (["甲 = 乙", "丙 ="], "line 2: expected terms"),
        (["甲 != 丙", "甲 = 乙", "丙 = 丁", "乙 = 丁"], "line 1: 甲 and 丙 are declared both"),
    ],
)
def test_a_bad_glossary_names_its_line(lines, message):
    with pytest.raises(KonkyoError, match=message):
        Glossary(lines)


def test_after_a_day_is_the_complement_of_until_it(shipped):
    assert shipped.model.pair("10日までに払う", "10日より後に払う").facts[0, 0] & Fact.COMPLEMENT


def test_figures_clash_even_before_an_unknown_unit(shipped):
    assert shipped.model.pair("18.5km/L", "21.0km/L").facts[0, 0] & Fact.OTHER_VALUE


@pytest.mark.parametrize(("a", "b"), [("重さ：5kg〜", "重さ：〜5kg"), ("受付は〜15時です。", "受付は15時〜です。")])
def test_an_open_range_is_never_the_same_as_its_opposite(shipped, a, b):
    assert shipped.judge(a, b).meanings["same"] == 0

"""Two versions of one document. Where the model agrees to everything, only a row's place can make it differ."""

import json
import random
import textwrap
from pathlib import Path

import pytest
from revisions import edits_give_b, kept_lines, only_adds

from konkyo import Document, Place, read_document
from konkyo.files.blocks import Block

CASES = Path(__file__).parents[2] / "cases/revisions"
EXPECTED = json.loads((CASES / "expected.json").read_bytes())

TERMS = """（目的）
第1条 この規約は、施設の利用について定める。
（料金）
第2条 会員は、毎月末日までに会費を支払う。
2 当社は、前項の会費を返還しない。
（退会）
第3条 第2条第1項の会費を滞納した者は、民法第2条により退会する。
"""
LONG = (
    "当社は、利用者が登録した住所に宛てて、毎月の利用明細を書面で送付し、利用者は、その内容を確かめたうえで、"
    "翌月の末日までに当社が指定する口座へ代金を振り込むものとし、振込に要する手数料は利用者が負担し、"
    "期限を過ぎたときは年14%の遅延損害金を支払い、それでもなお支払がないときは、当社は催告をして契約を解除できる。"
)


def case(name):
    return [(CASES / f"{name}-{side}.txt").read_text("utf-8") for side in "ab"]


def flagged(explainer, a, b):
    rows = explainer.compare(a, b).rows
    return [[row.a and row.a.text, row.b and row.b.text] for row in rows if row.relation != "common"]


@pytest.mark.parametrize("name", EXPECTED)
def test_cases(literal, name):
    assert flagged(literal, *case(name)) == EXPECTED[name]


@pytest.mark.parametrize("name", EXPECTED)
def test_cases_with_the_shipped_model(shipped, name):
    assert flagged(shipped, *case(name)) == EXPECTED[name]


@pytest.mark.parametrize("name", ["moved", "checkbox"])
def test_a_place_or_a_tick_differs_whatever_the_model_thinks(agreeable, name):
    assert flagged(agreeable, *case(name)) == EXPECTED[name]


def test_steps_that_change_places_have_both_moved(agreeable):
    assert [(row.moved, row.identical) for row in agreeable.compare(*case("steps")).rows] == [(True, True)] * 2


def test_only_the_sentence_that_jumps_has_moved(agreeable):
    rows = agreeable.compare("赤です。青です。白です。黒です。", "青です。白です。黒です。赤です。").rows
    assert [row.moved for row in rows] == [True, False, False, False]


@pytest.mark.parametrize(
    ("a", "b", "differing"),
    [
        ("【平日】\n開いています。\n【土日】\n休みます。", "【土日】\n開いています。\n【平日】\n休みます。", 2),
        ("平日\n開いています。\n土日\n休みます。", "土日\n開いています。\n平日\n休みます。", 2),
        ("平日\t土日\n9時\t10時", "土日\t平日\n9時\t10時", 2),
        ("傘を売る。ただし、雨の日に限る。\n靴を売る。", "傘を売る。\n靴を売る。ただし、雨の日に限る。", 1),
        ("● 希望する\n○ 希望しない", "○ 希望する\n● 希望しない", 2),
        ("配信：■希望する □希望しない", "配信：□希望する ■希望しない", 1),
        ("- [ ] 同意する", "- [x] 同意する", 1),
        ("第1条 通知する。\n2 承諾する。\n第2条 支払う。", "第1条 通知する。\n第2条 支払う。\n2 承諾する。", 1),
        ("品\t通常\t会員\n傘\t○\t", "品\t通常\t会員\n傘\t\t○", 1),
        ("料金表\t\t\n品\t通常\t会員\n傘\t9円\t5円", "料金表\t\t\n品\t会員\t通常\n傘\t9円\t5円", 2),
        ("品\t通常\t会員\n傘\t9円\t5円", "料金表\t\t\n品\t通常\t会員\n傘\t9円\t5円", 0),
        ("No.\t品\t色\n1\t傘\t赤\n2\t靴\t青", "No.\t品\t色\n1\t靴\t青\n2\t傘\t赤", 0),
        ("1. 届ける。\n期限は7日とする。\n2. 支払う。", "1. 届ける。\n2. 支払う。\n期限は7日とする。", 1),
        ("1. 届ける。朝に行う。筆で書く。\n2. 支払う。", "1. 届ける。筆で書く。朝に行う。\n2. 支払う。", 0),
        ("雨なら休む。その場合は返金する。\n雪なら延ばす。", "雨なら休む。\n雪なら延ばす。その場合は返金する。", 1),
        ("○ 軽いです。\n○ 安いです。", "● 軽いです。\n● 安いです。", 0),
        ("次の品を売る。\n1. 傘を売る。\n2. 靴を売る。", "次の品を売る。\n1. 傘を売る。\n色は赤い。\n2. 靴を売る。", 0),
    ],
)
def test_places(agreeable, a, b, differing):
    assert sum(row.relation == "differs" for row in agreeable.compare(a, b).rows) == differing


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("次の行為をしてはならない。", "次の行為をすることができる。"),
        ("次の行為をしてはならない。", "会員は次の行為をしてはならない。"),
        ("■ 禁止事項", "■ 許諾事項"),
        ("第1条（目的）", "第1条（趣旨）"),
    ],
)
def test_an_edited_lead_is_flagged_once_and_not_again_in_each_item(literal, old, new):
    items = "\n(1) 商用目的での複製\n(2) 第三者への譲渡と貸与"
    assert flagged(literal, old + items, new + items) == [[old, new]]


def test_a_number_heads_its_row_unless_it_only_counts_the_rows(literal):
    a, b = "等級\t単価\t上限\n1\t9円\t3個\n2\t5円\t4個", "等級\t単価\t上限\n1\t5円\t4個\n2\t9円\t3個"
    assert flagged(literal, a, b) == [["9円", "5円"], ["3個", "4個"], ["5円", "9円"], ["4個", "3個"]]


@pytest.mark.parametrize(
    ("a", "old", "new", "moved"),
    [
        ("- 傘\n  - 折りたたみ\n- 靴", "  - 折", "- 折", "・折りたたみ"),
        ("# 規約\n## 禁止\n### 転売\n### 複製", "### 複製", "## 複製", "複製"),
    ],
)
def test_another_depth_is_another_place(agreeable, tmp_path, a, old, new, moved):
    (tmp_path / "a.md").write_text(a, "utf-8")
    (tmp_path / "b.md").write_text(a.replace(old, new), "utf-8")
    assert flagged(agreeable, read_document(tmp_path / "a.md"), read_document(tmp_path / "b.md")) == [[moved, moved]]


@pytest.mark.parametrize(
    ("a", "b", "moved"),
    [
        ("・傘\n  ・日傘\n・靴", "・傘\n・日傘\n・靴", ["・日傘"]),
        ("・傘\n・日傘\n・雨傘\n・靴", "・傘\n\t・日傘\n\t・雨傘\n・靴", ["・日傘", "・雨傘"]),
        ("本体\n　重さ：5g\n保証：1年", "本体\n　重さ：5g\n　保証：1年", ["保証：1年"]),
        ("1. 持ち物\n  ・傘\n  ・雨天中止", "1. 持ち物\n  ・傘\n・雨天中止", ["・雨天中止"]),
        ("・傘\n  ・日傘\n・靴", "　・傘\n　　　　・日傘\n　・靴", []),
        ("本体\n　重さ：5g\n　色：赤\n付属品", "本体\n重さ：5g\n色：赤\n付属品", []),
        ("第1条 次を売る。\n  一 傘\n  二 靴", "第1条 次を売る。\n  一 傘\n二 靴", []),
        ("お知らせ\n　休みます。\n　　　　以上", "　　お知らせ\n休みます。\n以上", []),
    ],
)
def test_indentation_counts_where_it_gives_an_item_another_owner(agreeable, a, b, moved):
    assert flagged(agreeable, a, b) == flagged(agreeable, b, a) == [[item, item] for item in moved]


@pytest.mark.parametrize(
    ("a", "b", "differs"),
    [
        ("ここで はきものを脱ぐ。", "ここでは きものを脱ぐ。", True),
        ("ここではきものを脱ぐ。", "ここでは きものを脱ぐ。", False),
        ("x²を求める。", "x₂を求める。", True),
        ("2ⁿ個ある。", "2n個ある。", True),
        ("10³mとする。", "10^3mとする。", False),
        ("CO₂を10m²で測る。", "CO2を10m2で測る。", False),
    ],
)
def test_a_moved_space_or_a_power_differs_whatever_the_model_thinks(agreeable, a, b, differs):
    assert flagged(agreeable, a, b) == [[a, b]] * differs


@pytest.mark.parametrize(
    ("old", "new", "meaning"),
    [
        ("図面を保管する。", "図面等を保管する。", "b_says_more"),
        ("事前に図面を保管する。", "図面を保管する。", "a_says_more"),
        ("図面を保管する。", "なお、その図面を保管することとする。", "same"),
        ("取扱いをお願いします。", "御取り扱いをお願い致します。", "same"),
        ("（損害保険）", "（損害保険契約の締結）", "b_says_more"),
        ("苦情の悪用を禁じる。", "根拠のない苦情を禁じる。", "different"),
        ("後ろ面に貼る。", "後面に貼る。", "same"),
        ("図面を保管する。", "設計図を保存する。", "same"),
    ],
)
def test_a_word_that_is_only_put_in_or_struck_out_is_a_change(agreeable, old, new, meaning):
    assert agreeable.compare(f"{LONG}\n{old}", f"{LONG}\n{new}").rows[-1].meaning == meaning


def test_a_chapter_s_name_that_becomes_a_caption_moves_nothing(agreeable):
    a = f"第1章 会員の範囲\n第1条 {LONG}"
    assert not any(
        old and LONG in old for old, _ in flagged(agreeable, a, a.replace("会員の範囲", "総則\n（会員の範囲）"))
    )


def test_names_that_change_places_differ(agreeable):
    a, b = "甲\n山田太郎\n乙\n鈴木花子", "甲\n鈴木花子\n乙\n山田太郎"
    found = flagged(agreeable, f"{LONG}\n{a}", f"{LONG}\n{b}")
    assert {"山田太郎", "鈴木花子"} <= {old for old, _ in found}


@pytest.mark.parametrize("reference", ["{}の場合は解除する。", "{}については免除する。"])
def test_a_line_may_begin_with_a_reference_to_an_item(literal, reference):
    a, b = ("① 通知する。\n② 支払う。\n" + reference.format(number) for number in "①②")
    assert flagged(literal, a, b) == [[reference.format("①"), reference.format("②")]]


def test_a_new_title_changes_nothing_below_it(literal):
    assert len(flagged(literal, "規約 第2版\n会費は前払とする。", "規約 第3版\n会費は前払とする。")) == 1


def test_a_lone_heading_is_no_title(literal):
    assert literal.compare("■ 禁止事項\n・複製する", "■ 許諾事項\n・複製する").rows[1].place_b == Place("許諾事項")


def test_cells_between_pipes_follow_their_headers(literal):
    a, b = (
        f"| 品 | {headers} | 備考 |\n|-|-|-|-|\n| 傘 | 1円 | 3円 | 赤 |" for headers in ("月額 | 初期", "初期 | 月額")
    )
    assert flagged(literal, a, b) == [["| 1円", "| 3円"], ["| 3円", "| 1円"]]


@pytest.mark.parametrize(
    ("a", "b"), [("10 分で届きます。", "20 分で届きます。"), ("+ 5℃で保存する。", "- 5℃で保存する。")]
)
def test_a_number_or_a_sign_that_begins_a_sentence_is_no_marker(agreeable, a, b):
    assert not agreeable.compare(a, b).rows[0].identical
    assert (a, b) in agreeable.model.scorer.scored


def renumbered(reference):
    inserted = "（入会）\n第2条 入会には承認を要する。\n（料金）\n第3条"
    return TERMS.replace("第3条 第2条第1項", f"第4条 {reference}").replace("（料金）\n第2条", inserted)


@pytest.mark.parametrize("reference", ["第3条第1項", "前条第1項"])
def test_renumbering_is_no_change_and_needs_no_model(literal, reference):
    rows = literal.compare(TERMS, renumbered(reference)).rows
    assert [row.relation for row in rows] == ["common"] * 2 + ["only_b"] * 2 + ["common"] * 5
    assert (rows[-1].place_a, rows[-1].place_b, rows[-1].identical) == (Place("第3条"), Place("第4条"), False)
    assert (rows[-3].place_b, rows[-4].identical) == (Place("第3条第2項"), True)
    assert not literal.model.scorer.scored


@pytest.mark.parametrize(
    "b",
    [
        renumbered("第2条第1項"),
        renumbered("第3条第2項"),
        renumbered("第3条第1項").replace("民法第2条", "民法第3条"),
        TERMS.replace("2 当社", "2 家族も会費を納める。\n3 当社"),
    ],
    ids=["left behind", "another paragraph", "another law's", "前項"],
)
def test_a_reference_that_points_elsewhere_is_a_change(agreeable, b):
    assert [row.meaning for row in agreeable.compare(TERMS, b).rows if row.relation == "differs"] == ["conflict"]


ONE_PARAGRAPH = "第1条 次の品を売る。ただし、雨の日は休む。\n一 傘\n二 靴\n"
TWO_PARAGRAPHS = ONE_PARAGRAPH + "2 次の品を貸す。\n一 鍵\n二 車\n"


@pytest.mark.parametrize(
    ("before", "old", "after", "new", "differs"),
    [
        (TWO_PARAGRAPHS, "第1条", TWO_PARAGRAPHS, "第1条第1項", True),
        (TWO_PARAGRAPHS, "第1条第1号", TWO_PARAGRAPHS, "第1条第1項第1号", True),
        (ONE_PARAGRAPH, "第1条", ONE_PARAGRAPH, "第1条ただし書", True),
        (ONE_PARAGRAPH, "第1条本文", ONE_PARAGRAPH, "第1条各号", True),
        (ONE_PARAGRAPH, "民法第9条第1号", ONE_PARAGRAPH, "民法第9条第1号イ", True),
        (ONE_PARAGRAPH, "第1条", TWO_PARAGRAPHS, "第1条第1項", True),
        (ONE_PARAGRAPH, "第1条第2号", TWO_PARAGRAPHS, "第1条第1項第2号", False),
        (ONE_PARAGRAPH, "第1条但書", ONE_PARAGRAPH, "第1条ただし書", False),
    ],
)
def test_a_reference_that_is_narrowed_is_a_change_unless_it_names_the_same_item(
    agreeable, before, old, after, new, differs
):
    a, b = (f"第2条 {reference}の規定に違反した者は、除名する。" for reference in (old, new))
    assert ([a, b] in flagged(agreeable, before + a, after + b)) == differs


def test_a_reference_that_is_widened_is_a_change(agreeable):
    a, b = (f"第2条 {reference}の規定に違反した者は、除名する。" for reference in ("第1条第1項", "第1条"))
    assert [a, b] in flagged(agreeable, TWO_PARAGRAPHS + a, TWO_PARAGRAPHS + b)
    assert [a, b] not in flagged(agreeable, TWO_PARAGRAPHS + a, ONE_PARAGRAPH + b)


def test_a_long_sentence_is_one_row_and_the_model_reads_around_each_edit(literal):
    b = LONG.replace("送付し", "送付して").replace("14%", "20%")
    [row] = literal.compare(LONG, b).rows
    assert (row.relation, [edit.b.text for edit in row.edits]) == ("differs", ["て", "20"])
    asked = [a for a, _ in literal.model.scorer.scored]
    assert len(asked) == 2
    assert all(20 < len(text) <= 120 and text[-1] in "、。" for text in asked)
    assert any("14%" in item.a.text for item in row.explanation.evidence if item.a)


def test_an_edit_too_long_to_read_is_never_common(agreeable):
    b = LONG.replace("、振込", "、" + "山川海空" * 70 + "振込")
    assert [row.relation for row in agreeable.compare(TERMS + LONG, TERMS + b).rows][-1] == "differs"


def test_a_split_sentence_is_one_row(agreeable):
    b = LONG.replace("ものとし、", "ものとする。")
    assert [(row.a.text, row.b.text) for row in agreeable.compare(LONG, b).rows] == [(LONG, b)]


@pytest.mark.parametrize("width", [3, 7, 12, 20, 33, 50])
@pytest.mark.parametrize("other_width", [17, 1000])
def test_wrapping_is_no_change(agreeable, width, other_width):
    lines = [*TERMS.splitlines(), LONG]
    a, b = ("\n".join(textwrap.fill(line, columns) for line in lines) for columns in (other_width, width))
    assert all(row.relation == "common" and not row.edits for row in agreeable.compare(a, b).rows)


def test_blocks_give_the_headings_and_the_pages(literal):
    def document(hours, name):
        text = f"案内です。\n夏の間です。\n朝は{hours}時\n（予定）に開く。"
        blocks = Block("paragraph", 0, 5), Block("heading", 6, 12, 1), Block("paragraph", 13, len(text), page=2)
        return Document(text, blocks, name)

    result = literal.compare(document(8, "old.pdf"), document(9, "new.pdf"))
    assert (result.name_a, result.name_b) == ("old.pdf", "new.pdf")
    assert [(row.relation, row.place_b) for row in result.rows[2:]] == [("differs", Place("夏の間です。", 2))]


def test_a_heading_that_only_one_format_knows_moves_nothing(literal):
    text = "規約\n\n■ 料金\n会費は前払とする。\n手続について。\n届は窓口に出す。"
    start = text.index("手続")
    blocks = Block("paragraph", 0, start - 1), Block("heading", start, start + 7, 1)
    assert not flagged(literal, Document(text, blocks), text)


PARTIES = "会員 当社 理事長 管理者 利用者 保証人".split()
THINGS = "会費 鍵 名簿 報告書 保険料 駐車場 議事録 図面 領収書 備品".split()
DEEDS = "を保管する を提出しなければならない を確認できる を変更してはならない".split()


def articles(chance):
    def sentence():
        return f"{chance.choice(PARTIES)}は、{chance.choice(THINGS)}及び{chance.choice(THINGS)}{chance.choice(DEEDS)}。"

    return [(f"（規定{n}）", [sentence() for _ in range(chance.randint(1, 4))]) for n in chance.sample(range(99), 12)]


def revised(chance, old):
    new = [(caption, list(paragraphs)) for caption, paragraphs in old]
    edited = chance.sample(new, 4)
    edited[0][1][0] = edited[0][1][0].replace("は、", "は、緊急の場合に限り、")
    edited[1][1][-1] = edited[1][1][-1].replace("及び", "、印鑑及び")
    edited[2][1].insert(0, "総会は、年に一度開く。")
    new.remove(edited[3])
    new.insert(chance.randrange(len(new)), ("（雑則）", ["細則は、別に定める。"]))
    return new


def written(provisions):
    lines = []
    for number, (caption, paragraphs) in enumerate(provisions, 1):
        lines += [caption, f"第{number}条 {paragraphs[0]}"]
        lines += [f"{at} {paragraph}" for at, paragraph in enumerate(paragraphs[1:], 2)]
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(25))
def test_a_generated_revision_shows_its_edits_and_nothing_else(literal, seed):
    chance = random.Random(seed)
    old = articles(chance)
    result = literal.compare(written(old), written(revised(chance, old)))
    assert edits_give_b(result)
    assert all(common for _, _, common in kept_lines(result))
    assert [row.relation for row in result.rows if only_adds(row)] == ["differs"] * 2
    in_b = [row.b.start for row in result.rows if row.b and not row.moved]
    assert in_b == sorted(in_b)

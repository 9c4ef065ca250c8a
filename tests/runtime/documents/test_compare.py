import gc
import itertools
import random
import threading
from unittest import mock

import numpy as np
import pytest
from documents import unlike
from revisions import edits_give_b

from konkyo import Cancelled, Explainer, KonkyoError, Span
from konkyo.matching.assignment import assign

PIECES = [
    *[
        "重さ",
        "色",
        "保証",
        "防水",
        "は",
        "が",
        "で",
        "です",
        "ません",
        "使えて",
        "赤",
        "5g",
        "1年",
        "USB",
        "𠮷",
        "👨‍👩‍👧",
    ],
    *["。", "、", "！", "「", "」", "（", "）", "【", "】", "：", ":", "\t", "|", "……", "※", "※1", "*1", "(注)", "／"],
    *["\n", "\n", "\n", "\r\n", "\n\n", " ", "　", "\n・", "\n■ ", "\n1. ", "\n※1 ", "\n---", "\u2028"],
    *["\0", "\x1b", "\ufeff", "\u200b", "\u3099", "ｶﾞ", "①", "ﷺ" * 9, "あ" * 130, " " * 130, "[SEP]"],
]


def scrambled(chance, most=60):
    return "".join(chance.choices(PIECES, k=chance.randrange(most))) + "色"


def check_rows(result):
    """The rows hold each visible character once, and every offset is right."""
    for side, text in (("a", result.a), ("b", result.b)):
        spans = sorted((span for row in result.rows if (span := getattr(row, side))), key=lambda span: span.start)
        assert all(span == Span.of(text, span.start, span.end) and span.text == span.text.strip() for span in spans)
        assert all(before.end <= after.start for before, after in itertools.pairwise(spans))
        assert "".join("".join(span.text for span in spans).split()) == "".join(text.split())
    assert edits_give_b(result)
    for row in result.rows:
        assert (row.relation == "common") == (row.meaning == "same")
        assert row.relation in (("common", "differs") if row.a and row.b else ("only_a",) if row.a else ("only_b",))
        assert (row.explanation is not None) == bool(row.a and row.b)
        if row.explanation:
            assert (row.explanation.a, row.explanation.b) == (row.a.text, row.b.text)
            for item in row.explanation.evidence:
                assert not item.a or item.a == Span.of(row.a.text, item.a.start, item.a.end)
                assert not item.b or item.b == Span.of(row.b.text, item.b.start, item.b.end)


@pytest.mark.parametrize("seed", range(40))
def test_any_text_is_covered_once(agreeable, seed):
    chance = random.Random(seed)
    check_rows(agreeable.compare(scrambled(chance), scrambled(chance)))


@pytest.mark.parametrize("seed", range(40))
def test_any_edit_of_any_text_is_shown(agreeable, seed):
    chance = random.Random(seed)
    pieces = chance.choices(PIECES, k=120)
    edited = [chance.choice(PIECES) if chance.random() < 0.05 else piece for piece in pieces]
    check_rows(agreeable.compare("".join(pieces), "".join(edited)))


@pytest.mark.parametrize("seed", range(15))
def test_a_document_has_everything_in_common_with_itself(agreeable, seed):
    text = scrambled(random.Random(seed))
    for row in agreeable.compare(text, text).rows:
        if any(map(str.isalpha, (row.a or row.b).text)):
            assert (row.relation, row.a) == ("common", row.b)


def test_the_default_model_covers_any_text(shared_explainer):
    chance = random.Random(0)
    check_rows(shared_explainer.compare(scrambled(chance, 200), scrambled(chance, 200)))


def test_passages_fit_the_window_of_a_cross_encoder(cross_encoder_bundle):
    text = "猫が庭を走る。\n" + "赤い車と青い家と" * 30 + "。\n犬が公園を歩く。"
    explainer = Explainer(cross_encoder_bundle, threads=1)
    for other in (text.replace("赤", "白", 1), text.replace("赤い車と青い家", "黒い馬や白い鳥")):
        result = explainer.compare(text, other)
        check_rows(result)
        assert [row.identical for row in (result.rows[0], result.rows[1], result.rows[-1])] == [True, False, True]


def test_attributes_match_by_name_whatever_their_order_and_values(rows):
    assert rows("幅：30cm\n高さ：40cm\n奥行：20cm\n色：赤", "色\t赤\n保証\t1年\n高さ\t30cm\n幅\t40cm") == [
        ("differs", "幅：30cm", "幅\t40cm"),
        ("differs", "高さ：40cm", "高さ\t30cm"),
        ("only_a", "奥行：20cm", None),
        ("common", "色：赤", "色\t赤"),
        ("only_b", None, "保証\t1年"),
    ]


def test_the_same_value_does_not_make_one_subject(rows):
    assert rows("幅：30cm", "高さ：30cm") == [("only_a", "幅：30cm", None), ("only_b", None, "高さ：30cm")]


def test_values_swapped_between_sections_differ(rows):
    a, b = "■ 本体\n重さ：5g\n■ ケース\n重さ：40g", "■ ケース\n重さ：5g\n■ 本体\n重さ：40g"
    assert [row for row in rows(a, b) if "重さ" in row[1]] == [
        ("differs", "重さ：5g", "重さ：40g"),
        ("differs", "重さ：40g", "重さ：5g"),
    ]


def test_a_line_is_found_among_many_sections_that_repeat_it(rows):
    sections = [f"■ 型番X{n}\n重さ：{n}g" for n in range(1, 30)]
    assert all(row == ("common", row[1], row[1]) for row in rows("\n".join(sections), "\n".join(sections[::-1])))


def test_a_reworded_line_is_found_among_many_sections_that_repeat_it(rows):
    a = [f"■ 型番X{n}\n本体の重さ：{n}g" for n in range(1, 501)]
    b = [f"■ 型番X{n}\n重さ：{n + 1}g" for n in range(500, 0, -1)]
    found = [row for row in rows("\n".join(a), "\n".join(b)) if row[0] != "common"]
    assert found == [("differs", f"本体の重さ：{n}g", f"重さ：{n + 1}g") for n in range(1, 501)]


def test_unlike_documents_ask_little_of_the_model(agreeable, monkeypatch):
    a, b = unlike(6000)
    model = agreeable.model
    for name in ("sentence", "facts", "explain_pairs"):
        monkeypatch.setattr(model, name, mock.Mock(wraps=getattr(model, name)))
    thresholds = gc.get_threshold()
    agreeable.compare(a, b)
    lines = len((a + b).splitlines())
    assert model.sentence.call_count < 1.6 * lines
    assert model.facts.call_count < 4 * lines
    assert model.explain_pairs.call_count < 5
    assert gc.get_threshold() == thresholds


def test_a_heading_that_the_other_text_spells_out_is_read_with_what_is_below_it(rows):
    a, b = "案内\n■本体\n重さ：5g\n幅：3cm\n■箱\n重さ：40g", "箱の重さ：5g\n本体の重さ：40g\n本体の幅：3cm"
    assert [row for row in rows(a, b) if all(row)] == [
        ("differs", "重さ：5g", "本体の重さ：40g"),
        ("differs", "幅：3cm", "本体の幅：3cm"),  # to this model, which never finds that one side says more
        ("differs", "重さ：40g", "箱の重さ：5g"),
    ]


@pytest.mark.parametrize(
    ("a", "b", "relation"),
    [
        ("案内\n■本体\n幅：3cm", "本体の幅：3cm", "common"),
        ("案内\n■箱\n幅：3cm", "本体の幅：3cm", "differs"),
        ("定期券は月額900円で、管理室で販売します。", "定期券は管理室で販売します。", "common"),
    ],
)
def test_a_side_says_no_more_if_it_only_adds_the_other_s_heading_or_topic(shipped, a, b, relation):
    result = shipped.compare(a, b)
    check_rows(result)
    assert [row.relation for row in result.rows if row.a and row.b] == [relation]


def test_attributes_on_their_own_lines_answer_to_one_that_has_them_all(rows):
    assert rows("寸法：幅48×奥行38cm", "幅：48cm\n奥行：40cm\n色：赤") == [
        ("differs", "寸法：幅48×奥行38cm", "幅：48cm\n奥行：40cm"),
        ("only_b", None, "色：赤"),
    ]


@pytest.mark.parametrize(
    ("a", "b", "relation"),
    [
        ("保証（年）：1", "保証：3年", "differs"),
        ("質量（kg）：6.8", "質量：6800g", "common"),
        ("送料は無料です。", "送料は500円です。", "differs"),
        ("送料は無料です。", "送料は0円です。", "common"),
    ],
)
def test_a_figure_that_differs_is_never_common(agreeable, a, b, relation):
    assert [row.relation for row in agreeable.compare(a, b).rows] == [relation]


def test_list_numbers_and_footnote_marks_are_not_changed_numbers(rows):
    assert rows("1. 水で洗えます※1\n2. 色は赤です", "(1) 色は赤です\n(2) 水で洗えます※2") == [
        ("common", "1. 水で洗えます※1", "(2) 水で洗えます※2"),
        ("common", "2. 色は赤です", "(1) 色は赤です"),
    ]


def test_one_sentence_answers_to_two(rows):
    assert rows(
        "保温は24時間まで可能で、予約は2件まで登録できます。", "予約は2件まで登録できる。\n保温は40時間までです。"
    ) == [
        ("differs", "保温は24時間まで可能で、", "保温は40時間までです。"),
        ("common", "予約は2件まで登録できます。", "予約は2件まで登録できる。"),
    ]


def test_clauses_that_answer_to_one_sentence_are_one_row(rows):
    a, b = "直射日光を避けて冷暗所で保管します。", "直射日光を避けて、冷暗所で保管します。"
    assert rows(a, b) == [("common", a, b)]


def test_an_unmatched_sentence_stays_whole(rows):
    a = "保温は24時間まで可能で、予約は2件まで登録できます。"
    assert rows(a, "猫がいる。") == [("only_a", a, None), ("only_b", None, "猫がいる。")]


def test_a_footnote_follows_the_line_that_cites_it(rows):
    assert rows("再生：8時間※1\n色：赤※2\n幅：3cm\n※2 塗装です\n※1 目安です", "幅：3cm※\n色：赤\n※突起を除く") == [
        ("only_a", "再生：8時間※1", None),
        ("only_a", "※1 目安です", None),
        ("common", "色：赤※2", "色：赤"),
        ("only_a", "※2 塗装です", None),
        ("common", "幅：3cm", "幅：3cm※"),
        ("only_b", None, "※突起を除く"),
    ]


def test_a_negation_after_a_line_break_counts(rows):
    a = "このイヤホンは周囲の騒音を打ち消す機能に対応してい"
    assert [row[0] for row in rows(a + "ます。", a + "\nません。")] == ["differs"]


def test_passages_that_were_kept_never_reach_the_model(agreeable):
    lines = [
        f"部品P{n}は工場で一つずつ丁寧に組み立てられ検査を受けてから箱に詰められて全国の店に届きます。"
        for n in range(420)
    ]
    a, b = "\n".join(lines), "\n".join(random.Random(0).sample(lines, len(lines)))
    result = agreeable.compare(a, b)
    assert len(a) > 20_000
    assert [(row.relation, row.a.text, row.b.text) for row in result.rows] == [("common", x, x) for x in lines]
    assert not agreeable.model.scorer.scored


@pytest.mark.parametrize("seed", range(30))
def test_the_assignment_is_the_best_overall(seed):
    chance = np.random.default_rng(seed)
    gains = chance.integers(0, 5, (5, 6)) * (chance.random((5, 6)) < 0.5) / 5
    edges = assign({edge: gain for edge, gain in np.ndenumerate(gains) if gain})
    best = max(gains[range(5), order].sum() for order in itertools.permutations(range(6), 5))
    assert sum(gains[edge] for edge in edges) == pytest.approx(best)


@pytest.mark.parametrize(
    ("a", "b", "message"),
    [
        ("あ" * 500_001, "色", "document A has 500,001 characters, and the limit is 500,000"),
        ("色", " \n", "document B is empty"),
        (b"x", "color", "document A must be a str, not bytes"),
        ("色\ud800", "色", "document A is not valid Unicode"),
    ],
    ids=["long", "empty", "bytes", "surrogate"],
)
def test_bad_documents_are_refused(agreeable, a, b, message):
    with pytest.raises(KonkyoError, match=message):
        agreeable.compare(a, b)


def test_progress_rises_to_its_total(agreeable):
    calls = []
    agreeable.compare("色：赤\n幅：3cm", "幅：4cm", progress=lambda *call: calls.append(call))
    assert (calls[0], calls[-1]) == ((0, 100), (100, 100))
    assert calls == sorted(set(calls))


@pytest.mark.parametrize("at", [0, 10, 45])
def test_cancelling_stops_the_work_and_spoils_nothing(literal, rows, at):
    cancel = threading.Event()
    with pytest.raises(Cancelled, match="cancelled"):
        literal.compare("色：赤", "色：青", progress=lambda done, _: done >= at and cancel.set(), cancel=cancel)
    assert not literal.model.scorer.scored
    assert rows("色：赤", "色：赤") == [("common", "色：赤", "色：赤")]

"""A model that calls everything the same stands in for the real one, so that only the rules can find a difference."""

import re

import numpy as np
import pytest

from konkyo import Explainer

SWAPPED = {"a_says_more": "b_says_more", "b_says_more": "a_says_more"}
OPENING = "この規則の施行の日から、当社の定める手続に従い、"


@pytest.fixture
def lenient(shipped, monkeypatch):
    def score(questions):
        return [np.tile(np.float32([3, 1, 0, 0, 0, 0]), (len(masks), 1)) for _, masks in questions]

    monkeypatch.setattr(shipped.model.scorer, "score", score)
    return shipped


def versions(edit):
    return [OPENING + re.sub(r"\[(.*?)\|(.*?)\]", side, edit) for side in (r"\1", r"\2")]


@pytest.mark.parametrize(
    ("edit", "meaning", "reason"),
    [
        ("甲は契約を[解除|解約]する。", "different", "term"),
        ("代金を[速やかに|直ちに]支払う。", "different", "term"),
        ("氏名[及び|又は]住所を記載する。", "different", "term"),
        ("定数は[九|十]人とする。", "different", "number"),
        ("[二|三]親等の者に限る。", "different", "number"),
        ("一回に二錠[ずつ|まで]服用する。", "different", "number"),
        ("報告書を提出[しなければならない|することができる]。", "different", None),
        ("抽選を[行います|行うことがあります]。", "different", None),
        ("充電[してはいけません|する必要はありません]。", "different", None),
        ("試験を[行う|行わせる]こと。", "different", "role"),
        ("契約を解除[した|された]者が負担する。", "different", "role"),
        ("甲[へ|から]の送金を確認する。", "different", "role"),
        ("五百円[に|だけ]引き下げる。", "different", "role"),
        ("[犬|犬等]を飼育する。", "b_says_more", None),
    ],
)
def test_a_pointed_edit_is_never_the_same_and_is_the_one_difference(lenient, edit, meaning, reason):
    a, b = versions(edit)
    result = lenient.explain(a, b)
    assert (result.meaning, result.meanings["same"]) == (meaning, 0)
    assert [item.reason for item in result.evidence if item.relation == "differs"] == [reason]
    assert lenient.judge(b, a).meaning == SWAPPED.get(meaning, meaning)


@pytest.mark.parametrize(
    "edit",
    [
        "書類を[送付|郵送]する。",
        "定数は[十|10]人とする。",
        "報告書を提出[しなければならない|するものとする]。",
        "内容を確認[します|させていただきます]。",
        "施設を利用[できる|することができる]。",
        "[重量|本体重量]：2kg",
        "窓口[へ|に]提出する。",
        "午前九時[より|から]受け付ける。",
        "[卵と小麦|小麦と卵]を含む。",
        "[解除と解約|解約と解除]を定める。",
    ],
)
def test_a_harmless_edit_is_left_to_the_model(lenient, edit):
    assert lenient.judge(*versions(edit)).meaning == "same"


def test_a_free_rewording_is_left_to_the_model(lenient):
    assert lenient.judge("甲は契約を解除する。", "売主としてはこの取引を解約する。").meaning == "same"


def test_a_masked_edit_is_none(lenient):
    a, b = versions("甲は契約を[解除|解約]する。")
    edited = [(len(a) - 5, len(a))]
    assert lenient.judge(a, b, edited, edited).meaning == "same"


def test_a_glossary_can_declare_listed_contrasts_the_same():
    a, b = versions("甲は契約を[解除|解約]する。")
    assert Explainer(device="cpu", glossary=["解除 = 解約"]).judge(a, b).meaning == "same"


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [("九人", "十人", False), ("二級", "三級", False), ("百本", "1000本", False), ("十人", "10人", True)],
)
def test_an_amount_that_passes_for_a_name_or_a_noun_clashes_in_a_rewording_too(lenient, a, b, same):
    assert (lenient.judge(f"上限は{a}とする。", f"{b}が上限です。").meaning == "same") == same

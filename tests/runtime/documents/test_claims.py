"""Most of these use a model that agrees with everything, so that only the words can take support away."""

import json
import random
import threading

import pytest

from konkyo import Cancelled, InputError
from konkyo.cli import main, options

PLANS = "【Aプラン】\n料金は1,000円です。容量は5GBです。\n\n【Bプラン】\n料金は2,000円です。容量は20GBです。"
TABLE = "項目\tAプラン\tBプラン\n料金\t1,000円\t2,000円\n容量\t5GB\t20GB\n通話\t×\t○"
LIST = "次の商品は返品できません。\n・食品\n・下着"
LIFE = "田中さんは大阪で生まれ、1990年に東京で会社を設立した。"
PROVISO = "商品は返品できます。ただし、未開封のものに限ります。"
CHOICE = "東京の協会では幹部を話し合いで選ぶが、大阪の協会では選挙で選ぶ。"


def check_one(explainer, claim, source):
    [checked] = explainer.check(claim, source).claims
    return checked


def texts(spans):
    return [span.text for span in spans]


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("田中さんは大阪で生まれた。", LIFE),
        ("田中さんは1990年に会社を設立した。", LIFE),
        ("大阪の協会は幹部を選挙で選ぶ。", CHOICE),
        ("Bプランの料金は2000円だ。", PLANS),
        ("Bプランの料金は2000円で、容量は20GBだ。", TABLE),
        ("Bプランは通話できる。", TABLE),
        ("食品は返品できない。", LIST),
        ("未開封の商品は返品できる。", PROVISO),
        ("重量は1200gです。", "重量：1.2kg\n素材：アルミ"),
        ("手足口病の潜伏期間は3日だ。", "手足口病は夏に流行します。潜伏期間は3日です。"),
        ("眠気が出る場合がある。", "副作用として眠気が出ることがあります。"),
        ("原則として口座振替で納付する。", "特別な事情を除いて、口座振替で納付します。"),
    ],
)
def test_supported(agreeable, claim, source):
    assert check_one(agreeable, claim, source).verdict == "supported"


@pytest.mark.parametrize(
    ("claim", "source", "reason", "in_claim", "in_source"),
    [
        ("田中さんは1995年に会社を設立した。", LIFE, "number", "1995年に", "1990年に"),
        ("Bプランの料金は1000円だ。", PLANS, "number", "1000円だ。", "2,000円です。"),
        ("Bプランの料金は2000円で、容量は5GBだ。", TABLE, "number", "5GBだ。", "20GB"),
        ("子供の料金は500円だ。", "料金は大人が500円で子供が200円です。", "number", "500円だ。", "200円です。"),
        ("3歳未満は有料です。", "3歳以上は有料です。", "number", "3歳未満は", "3歳以上は"),
        ("田中さんは東京で生まれた。", LIFE, "term", "東京で", "大阪で"),
        ("東京の協会では幹部を選挙で選ぶ。", CHOICE, "term", "選挙で", "話し合いで"),
        ("下着は返品できる。", LIST, "negation", "返品できる。", "返品できません。"),
        ("Aプランは通話できる。", TABLE, "negation", "通話できる。", "×"),
        (
            "通常会員も予約できる。",
            "項目\t通常会員\t特別会員\n予約\t×\t○\n会費\t0円\t5円",
            "negation",
            "予約できる。",
            "×",
        ),
        ("沖縄も無料です。", "沖縄を除く地域は無料です。", "negation", "沖縄も", "沖縄を"),
        ("犬が猫を追いかけた。", "猫が犬を追いかけた。", "role", "犬が", "猫が犬を"),
    ],
)
def test_contradicted(agreeable, claim, source, reason, in_claim, in_source):
    checked = check_one(agreeable, claim, source)
    assert (checked.verdict, checked.reason) == ("contradicted", reason)
    assert (texts(checked.claim_phrases), texts(checked.source_phrases)) == ([in_claim], [in_source])


@pytest.mark.parametrize(
    ("claim", "source", "added"),
    [
        ("送料と手数料は無料です。", "送料は無料です。", "手数料は"),
        ("会社は現金で賃金を支払う。", "会社は賃金を支払う。", "現金で"),
        ("売上高は大幅に増加した。", "売上高は増加した。", "大幅に"),
        ("魚を焼いて食べた。", "魚を食べた。", "焼いて"),
        ("書籍は返品できない。", LIST, "書籍は"),
        ("支払いは銀行振込だけだ。", "支払いはカードと銀行振込です。", "銀行振込だけだ。"),
        ("北海道への配送は3日です。", "沖縄県への配送は3日です。", "北海道への"),
    ],
)
def test_an_addition_is_not_supported(agreeable, claim, source, added):
    checked = check_one(agreeable, claim, source)
    assert (checked.verdict, checked.reason, texts(checked.claim_phrases)) == ("not_stated", "addition", [added])


@pytest.mark.parametrize(
    ("claim", "source", "condition"),
    [
        ("返品を受け付けます。", "返品は未開封に限り受け付けます。", "未開封に限り"),
        ("送料は無料です。", "会員の場合、送料は無料です。", "会員の場合、"),
        ("送料が無料になります。", "5,000円以上の注文で送料が無料になります。", "5,000円以上の"),
        ("営業しています。", "平日のみ営業しています。", "平日のみ"),
        ("駐車場を使えます。", "会員は駐車場を使えます。", "会員は"),
        ("返品は7日以内に受け付けます。", "返品は未開封に限り7日以内に受け付けます。", "未開封に限り7日以内に"),
        ("商品は返品できます。", PROVISO, "未開封のものに限ります。"),
        ("交換は可能です。", "交換は可能ですが、未使用品に限ります。", "未使用品に限ります。"),
        ("修理は無料です。", "修理は無料です。\n※保証期間内に限る", "保証期間内に限る"),
        ("料金は2,000円です。", PLANS, "Bプラン"),
        ("通話できる。", TABLE, "Bプラン"),
        ("権利は消滅する。", "2年間提出がないと、権利は消滅します。", "2年間提出がないと、"),
        ("店舗は休業します。", "一部の店舗は休業します。", "一部の"),
        ("眠気が出ます。", "眠気が出ることがあります。", "出ることがあります。"),
        ("市は給付金を支給した。", "市は給付金を支給する方針だ。", "方針だ。"),
    ],
)
def test_a_dropped_condition_is_not_supported(agreeable, claim, source, condition):
    checked = check_one(agreeable, claim, source)
    assert (checked.verdict, checked.reason, texts(checked.source_phrases)) == ("not_stated", "condition", [condition])


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("登録しない人は参加できる。", "登録した人は参加できる。"),
        ("保護者が時間を決定する。", "保護者の希望で時間を決定する。"),
        ("証明書は必要ない。", "証明書とは納税を示す書類です。"),
    ],
)
def test_the_same_words_put_otherwise_are_not_supported(agreeable, claim, source):
    assert check_one(agreeable, claim, source).verdict == "not_stated"


def test_the_model_can_take_support_away(literal):
    assert check_one(literal, "犬が庭で走る。", "犬が庭で走る。猫は寝る。").verdict == "supported"
    assert check_one(literal, "庭で犬が走る。", "犬が庭で走る。猫は寝る。").verdict == "not_stated"
    assert check_one(literal, "送料がかかる。", "送料：無料").verdict == "not_stated"


def test_the_default_model_on_plain_claims(shared_explainer):
    source = "当店は10時に開店します。駐車場は無料です。"
    result = shared_explainer.check("当店は10時に開店する。当店は11時に開店する。猫が魚を食べた。", source)
    assert [claim.verdict for claim in result.claims] == ["supported", "contradicted", "not_stated"]
    assert [texts(claim.sources) for claim in result.claims] == [["当店は10時に開店します。"]] * 2 + [[]]
    assert result.claims[1].explanation.b == "当店は11時に開店する。"
    assert result.claims[2].explanation is None


def test_a_claim_can_rest_on_two_sentences_and_its_spans_count_in_the_documents(agreeable):
    source = "𠮷田商店の案内です。\n第1条 送料は無料です。\n第2条 返品は有料です。"
    [_, claim] = agreeable.check("𠮷。送料は無料で、返品は有料だ。", source).to_dict()["claims"]
    assert (claim["verdict"], claim["claim"]["start"], claim["claim"]["utf16_start"]) == ("supported", 2, 3)
    assert [source[span["start"] : span["end"]] for span in claim["sources"]] == [
        "送料は無料です。",
        "返品は有料です。",
    ]
    assert [place["label"] for place in claim["source_places"]] == ["第1条", "第2条"]


@pytest.mark.parametrize("text", [PLANS, TABLE, LIST, PROVISO, "犬が走り、" * 100 + "猫が寝る。"])
def test_a_text_supports_itself(literal, text):
    assert {claim.verdict for claim in literal.check(text, text).claims} == {"supported"}


def test_claims_are_read_under_their_own_headings_and_leads(agreeable):
    under_b = agreeable.check("【Bプラン】\n料金は1,000円です。\n容量は20GBです。", PLANS)
    assert [claim.verdict for claim in under_b.claims] == ["contradicted", "supported"]
    listed = agreeable.check("次の商品は返品できます。\n・食品\n・下着", LIST)
    assert [claim.verdict for claim in listed.claims] == ["contradicted"] * 3


def test_any_text_gives_spans_that_quote_it(agreeable):
    pieces = [
        "犬が",
        "走る。",
        "5円",
        "、",
        "\n",
        "\t",
        "・",
        "※",
        "ただし",
        "場合は",
        "（",
        "）",
        "×",
        "👍🏽",
        " ",
        "のみ",
        "は",
    ]
    choose = random.Random(0).choices
    for _ in range(150):
        claims, source = ("".join(choose(pieces, k=12)) + "猫" for _ in range(2))
        for claim in agreeable.check(claims, source).claims:
            assert all(claims[span.start : span.end] == span.text for span in (claim.claim, *claim.claim_phrases))
            for phrase in claim.source_phrases:
                assert source[phrase.start : phrase.end] == phrase.text
                assert any(quoted.start < phrase.end and phrase.start < quoted.end for quoted in claim.sources)


@pytest.mark.parametrize(
    ("claims", "source", "message"),
    [
        (" ", "猫", "the text of the claims is empty"),
        (["猫"], "猫", "must be a str, not list"),
        ("猫", "猫" * 500_001, "the source has 500,001 characters"),
    ],
    ids=["empty", "list", "long"],
)
def test_bad_input_is_refused(agreeable, claims, source, message):
    with pytest.raises(InputError, match=message):
        agreeable.check(claims, source)


def test_progress_and_cancel(agreeable):
    reports, cancel = [], threading.Event()
    agreeable.check(LIFE, PLANS, progress=lambda done, total: reports.append(done))
    assert (reports[0], reports[-1]) == (0, 100)
    with pytest.raises(Cancelled):
        agreeable.check(LIFE, PLANS, progress=lambda done, total: done > 20 and cancel.set(), cancel=cancel)


def test_the_command(agreeable, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(options, "explainer_from", lambda _: agreeable)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "claims.md").write_text("# 要約\n\n送料は600円です。\n\n`<b>`猫が鳴く。", encoding="utf-8")
    (tmp_path / "source.txt").write_bytes("送料は500円です。".encode("cp932"))
    command = ["check", "claims.md", "source.txt"]

    assert main(command) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert lines[0] == "Claim: claims.md Source: source.txt"
    assert lines[2] == "≠ Contradicted (number) 送料は⟦600円です。⟧ 送料は⟦500円です。⟧"
    assert lines[-1] == "Supported 0 / Contradicted 1 / Not stated 1"

    assert main([*command, "--format", "json"]) == 0
    assert [claim["verdict"] for claim in json.loads(capsys.readouterr().out)["claims"]] == [
        "contradicted",
        "not_stated",
    ]

    for name in ("report.html", "report.docx", "report.xlsx"):
        assert main([*command, "-o", name, "--language", "ja"]) == 0
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert '<u class="k-change">500円です。</u>' in page
    assert "原文と矛盾（数値）" in page
    assert "&lt;b&gt;猫が鳴く。" in page

"""A classifier, through each way of serving it."""

import io
import json
import subprocess
import sys

import pytest

from konkyo import Classifier
from konkyo.cli import main
from konkyo.server.operations import CLASSIFIER_OPERATIONS
from konkyo.server.stdio import serve_lines

TEXT = "𠮷田の猫が公園を走る。"
MARKUP = "</textarea><img src=x onerror=alert(1)>猫が走る。"


@pytest.fixture(scope="module")
def classifier(classifier_bundle):
    return Classifier(classifier_bundle, "cpu", threads=1)


def test_the_api_answers_as_python_does(serve, classifier):
    client = serve(classifier)
    assert client.post("/api/classify", json={"text": TEXT}).json() == classifier.explain(TEXT).to_dict()
    asked = {"text": TEXT, "method": "wd", "label": "鳥", "top": 2}
    assert client.post("/api/classify", json=asked).json() == classifier.explain(**asked).to_dict()
    plain = classifier.classify(TEXT)
    assert client.post("/api/score", json={"text": TEXT}).json() == {
        "label": plain.label,
        "probabilities": plain.probabilities,
    }
    masked = client.post("/api/score", json={"text": TEXT, "mask": [[3, 4]]}).json()
    assert masked["probabilities"] == classifier.score_masked(TEXT, [(3, 4)]) != plain.probabilities
    assert client.get("/health").json() == {"status": "ok", "model": "animals"}
    assert list(client.get("/openapi.json").json()["paths"]) == ["/health", "/api/classify", "/api/score"]


def test_the_api_refuses_without_quoting_the_request(serve, classifier):
    client = serve(classifier)
    for path, fields, detail in [
        ("classify", {"text": " "}, "the text is empty"),
        ("classify", {"text": "秘" * 20_001}, "the limit is 20,000"),
        ("classify", {"label": "秘"}, "label: Input should be '猫', '犬' or '鳥'"),
        ("classify", {"method": "lime"}, "method: Input should be 'shapley'"),
        ("classify", {"top": 0}, "top: Input should be greater than or equal to 1"),
        ("score", {"mask": [[0, 99]]}, "0 <= start < end <= 1"),
    ]:
        answer = client.post(f"/api/{path}", json={"text": "秘"} | fields)
        assert (answer.status_code, "秘" in answer.text) == (422, False)
        assert detail in answer.json()["detail"]


def test_stdio(classifier):
    requests = [
        {"id": 1, "op": "classify", "text": TEXT, "top": 2, "progress": True},
        {"id": 2, "op": "score", "text": TEXT, "mask": [[3, 4]]},
        {"id": 3, "op": "explain", "a": TEXT, "b": TEXT},
        {"id": 4, "op": "classify", "text": TEXT, "method": "pairs"},
    ]
    serve_lines(classifier, io.BytesIO("\n".join(map(json.dumps, requests)).encode()), sink := io.BytesIO())
    lines = [json.loads(line) for line in sink.getvalue().splitlines()]
    answers = {line["id"]: line for line in lines}
    assert {"id": 1, "progress": {"done": 100, "total": 100}} in lines
    assert answers[1]["result"] == classifier.explain(TEXT, top=2).to_dict()
    assert answers[2]["result"]["probabilities"] == classifier.score_masked(TEXT, [(3, 4)])
    assert answers[3]["error"]["message"] == 'line 3: "op" must be one of classify, score, cancel'
    assert answers[4]["error"]["code"] == "invalid"


def test_a_question_passes_an_article_and_a_slow_method():
    requests = [{"text": "猫" * 50}, {"text": "猫" * 1000}, {"text": "猫" * 50, "method": "lime"}]
    assert [CLASSIFIER_OPERATIONS["classify"].takes_long(fields) for fields in requests] == [False, True, True]


def test_the_command_takes_a_classifier_but_no_option_of_a_pair_model(classifier_bundle, tmp_path, capsys):
    command = ["serve", "--model", str(classifier_bundle)]
    line = json.dumps({"id": 1, "op": "score", "text": TEXT}).encode()
    done = subprocess.run(
        [sys.executable, "-m", "konkyo", *command, "--stdio"], input=line, capture_output=True, check=True
    )
    assert list(json.loads(done.stdout)["result"]["probabilities"]) == list("猫犬鳥")
    assert main([*command, "--catalog", str(tmp_path)]) == 1
    assert "--catalog is for a pair model" in capsys.readouterr().err


def test_the_page_classifies_keeps_markup_as_text_and_clears_itself(serve, visit, classifier):
    expect = pytest.importorskip("playwright.sync_api").expect
    page = visit(serve(classifier, idle_seconds=60).base_url)
    page.tap("#classify")
    expect(page.locator("#status")).to_have_text("文章を入力してください。")
    page.fill("#text", MARKUP)
    page.tap("#classify")
    label = classifier.classify(MARKUP).label
    expect(page.locator(".k-document")).to_have_text(MARKUP)
    expect(page.locator("#result")).to_contain_text(f"「{label}」の根拠")
    assert page.locator("img").count() == 0
    page.tap("#language")
    expect(page.locator("#result")).to_contain_text(f"Evidence for {label}")
    page.clock.run_for(61_000)
    expect(page.locator("#text")).to_have_value("")
    expect(page.locator("#result")).to_be_empty()
    expect(page.locator("#classify")).to_have_text("分類する")

import html
import json
import re

import pytest

from konkyo.server.settings import CatalogItem

PAIR = {"a": "赤い車が走る。", "b": "青い車が走る。"}
ID = 836190532  # of 甲, in every catalog and every release


def test_explain_and_compare_give_the_librarys_results(serve, toy):
    client = serve(toy)
    answer = client.post("/api/explain", json=PAIR | {"method": "shapley"}).json()
    assert (answer["label"], round(answer["probability"], 4), answer["method"]) == ("dissimilar", 0.1192, "shapley")
    assert answer == toy.explain(*PAIR.values(), "shapley").to_dict()
    assert client.post("/api/compare", json=PAIR).json() == toy.compare(*PAIR.values()).to_dict()


def test_check_gives_the_librarys_result(serve, shipped):
    texts = {"claims": "送料は600円です。", "source": "送料は500円です。"}
    answer = serve(shipped).post("/api/check", json=texts).json()
    assert answer == shipped.check(**texts).to_dict()
    assert answer["claims"][0]["verdict"] == "contradicted"


def test_score_masks_spans(serve, toy):
    client = serve(toy)
    masks = [{}, {"mask_a": [[0, 2]]}, {"mask_a": [[0, 2]], "mask_b": [[0, 2], [4, 7]]}]
    answers = [client.post("/api/score", json=PAIR | mask).json() for mask in masks]
    assert list(answers[0]) == ["meaning", "meanings", "probability", "label", "uncertain"]
    assert [(a["meaning"], a["probability"], a["label"], a["uncertain"]) for a in answers] == [
        ("different", pytest.approx(0.119203), "dissimilar", False),
        ("same", 0.5, "similar", True),
        ("same", pytest.approx(0.880797), "similar", False),
    ]


def test_health_catalog_and_description(serve, toy):
    client = serve(toy, catalog=[CatalogItem("甲", "猫が走る。")])
    assert client.get("/health").json() == {"status": "ok", "model": toy.model.bundle.name}
    assert client.get("/api/catalog").json() == [{"id": ID, "name": "甲"}]
    assert client.get(f"/api/catalog/{ID}").json() == {"id": ID, "name": "甲", "text": "猫が走る。"}
    missing = ["/api/catalog/1", "/api/catalog/-1", "/docs", "/redoc"]
    assert [client.get(path).status_code for path in missing] == [404] * 4
    description = client.get("/openapi.json").json()
    paths = [
        "/health",
        "/api/explain",
        "/api/score",
        "/api/split",
        "/api/compare",
        "/api/check",
        "/api/search",
        "/api/catalog",
        "/api/catalog/{id}",
    ]
    assert list(description["paths"]) == paths
    answer = client.post("/api/explain", json=PAIR).json()
    schema = description["components"]["schemas"]["Explanation"]
    assert list(schema["properties"]) == [*answer, "knowledge"]
    assert "knowledge" not in schema["required"]  # only a model with a graph gives it


def test_an_id_outlasts_other_items_and_two_of_one_name_have_their_own(serve, toy):
    client = serve(toy, catalog=[CatalogItem("乙", "犬"), CatalogItem("甲", "猫"), CatalogItem("甲", "鳥")])
    ids = [entry["id"] for entry in client.get("/api/catalog").json()]
    assert ids[1] == ID
    assert [client.get(f"/api/catalog/{id}").json()["text"] for id in ids] == ["犬", "猫", "鳥"]


def test_a_tap_scores_the_texts_that_the_comparison_scored(serve, shipped):
    client = serve(shipped)
    texts = {"a": "・容量は1Lです※1\n重さ\t500g", "b": "(1) 容量は2Lです。\n重さ：600g"}
    page = client.post("/page/result", json=texts).text
    pairs = [json.loads(html.unescape(found)) for found in re.findall("data-pair='([^']*)'", page)]
    explanations = [row.explanation for row in shipped.compare(**texts).rows if row.explanation]
    assert pairs
    for pair, explanation in zip(pairs, explanations, strict=True):
        for (a, b), item in zip(pair["spans"], explanation.evidence, strict=True):
            tap = {"a": pair["a"], "b": pair["b"], "mask_a": [a] if a else [], "mask_b": [b] if b else []}
            answer = client.post("/api/score", json=tap).json()
            assert answer["probability"] == pytest.approx(item.masked_probability, abs=1e-5)


def test_a_row_that_was_judged_in_parts_shows_its_edit_but_takes_no_tap(serve, shipped):
    sentence = "傘、靴、鞄、帽子及び手袋のほか、" * 25 + "料金は{}円とする。"
    page = serve(shipped).post("/page/result", json={"a": sentence.format(500), "b": sentence.format(800)})
    assert ">800</mark>" in page.text
    assert "data-pair" not in page.text


def test_no_phrase_stays_in_a_cache(serve, shipped):
    shipped.explain(*PAIR.values())
    assert shipped.model.scorer.encoder.cache._entries
    assert serve(shipped).post("/api/explain", json=PAIR).status_code == 200
    assert not shipped.model.scorer.encoder.cache._entries
    assert shipped.model.scorer._last == (None, {})
    assert shipped.model.vocabulary._entry.cache_info().currsize == 0


def test_split_gives_the_bunsetsu(serve, toy):
    answer = serve(toy).post("/api/split", json={"text": "𠮷田さんが走る。"}).json()
    assert answer["text"] == "𠮷田さんが走る。"
    assert answer["phrases"][-1] == {"text": "走る。", "start": 5, "end": 8, "utf16_start": 6, "utf16_end": 9}

import dataclasses
import itertools
import math
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from konkyo import Classifier
from konkyo.classification.methods import METHODS
from konkyo.classification.reading import Reader
from konkyo.errors import Cancelled, InputError
from konkyo.inference.head import ClassifierHead
from konkyo.tables.texts import LabelledText
from konkyo_export.finetune.ngrams import train_ngrams, weighted

SHORT = "赤い車が道路を走る。"
LONG = "猫が庭を走る。犬が公園で寝ます。\n鳥が魚を食べます。馬が道路を歩く。" * 3
PARTS = ["猫が", "庭を", "走る", "公園", "。", "\n", " ", "USB", "ﾊﾞｽ", "㈱", "😀", "<mask>", "</s>"]
texts = st.lists(st.sampled_from(PARTS), min_size=1, max_size=40).map("".join).filter(str.strip)


@pytest.fixture(scope="module")
def classifier(classifier_bundle):
    return Classifier(classifier_bundle, "cpu", threads=1)


@pytest.fixture(scope="module")
def hybrid(classifier_bundle):
    """The same transformer at half its weight, and a linear part that knows each label's animal and 象."""
    rows = [LabelledText("", f"{label}{ending}", label) for label in "猫犬鳥" for ending in ("が走る。", "を見る。")]
    rows += [LabelledText("", text, "鳥") for text in ("象だ", "象か")]
    classifier = Classifier(classifier_bundle, "cpu", threads=1)
    ngrams = weighted(train_ngrams(rows, list("猫犬鳥")), 0.5, 3)
    classifier.model._reader = dataclasses.replace(classifier.model._reader, ngrams=ngrams)
    return classifier


@pytest.fixture(scope="module", params=["classifier", "hybrid"])
def either(request):
    return request.getfixturevalue(request.param)


def log_odds(chance):
    return math.log(chance / (1 - chance))


def scores(classifier, text):
    return classifier.model.read([text])[0].scores


@given(texts)
def test_windows_fit_the_model_and_leave_no_token_out(classifier, text):
    [reading] = classifier.model.read([text])
    assert all(reading.masker.count(text[start:end]) <= 30 for start, end, _ in reading.windows)
    assert sum(window.weight for window in reading.windows) == pytest.approx(1)
    assert "".join("".join(text[start:end] for start, end, _ in reading.windows).split()) == "".join(text.split())


def test_a_long_text_scores_as_the_mean_of_its_windows(classifier):
    [reading] = classifier.model.read([LONG])
    assert len(reading.windows) == 4
    mean = sum(weight * scores(classifier, LONG[start:end]) for start, end, weight in reading.windows)
    assert reading.scores == pytest.approx(mean, abs=1e-5)
    assert abs(scores(classifier, LONG[:-3] + "寝る。") - reading.scores).max() > 1e-4


@given(st.data())
def test_what_a_mask_hides_does_not_reach_the_model(either, data):
    start = data.draw(st.integers(0, 7))
    end = data.draw(st.integers(start + 1, 10))
    other = SHORT[:start] + "魚" * (end - start) + SHORT[end:]
    hidden = [either.score_masked(text, [(start, end)]) for text in (SHORT, other)]
    assert hidden[0] == pytest.approx(hidden[1], abs=1e-6)
    assert hidden[0] != either.classify(SHORT).probabilities


def test_a_mask_across_two_windows_hides_its_part_of_each(classifier):
    [reading] = classifier.model.read([LONG])
    cut = reading.windows[0].end
    across, left, right = reading.masked([[(cut - 3, cut + 2)], [(cut - 3, cut)], [(cut, cut + 2)]]) - reading.scores
    assert across == pytest.approx(left + right, abs=1e-5)
    assert min(abs(left).max(), abs(right).max()) > 1e-4


@pytest.mark.parametrize("method", [name for name in METHODS if name != "lime"])
@settings(max_examples=15)
@given(text=texts)
def test_evidence_has_exact_offsets_and_is_ranked(either, method, text):
    evidence = either.explain(text, method, top=None).evidence
    assert evidence
    assert all(text[span.start : span.end] == span.text and span.text.strip() for span in evidence)
    assert [span.score for span in evidence] == sorted((span.score for span in evidence), reverse=True)
    places = sorted((span.start, span.end) for span in evidence)
    assert all(a[1] <= b[0] for a, b in itertools.pairwise(places))


def test_occlusion_gives_the_fall_in_log_odds_of_each_content_phrase(either):
    result = either.explain("赤い車が道路を走らない。", "occlusion", label="犬")
    assert {span.text for span in result.evidence} == {"赤い", "車", "道路", "走らない"}
    for span in result.evidence:
        masked = either.score_masked(result.text, [span])["犬"]
        assert span.score == pytest.approx(log_odds(result.probabilities["犬"]) - log_odds(masked), abs=1e-4)


def test_shapley_is_exact_for_two_words_and_shared_among_a_words_places(classifier):
    text, cat, dog = "猫と犬と猫", [(0, 1), (4, 5)], [(2, 3)]
    neither, no_cat, no_dog, both = (
        log_odds(classifier.score_masked(text, m)["鳥"]) for m in (cat + dog, cat, dog, [])
    )
    of_cat, of_dog = (both - no_cat + no_dog - neither) / 2, (both - no_dog + no_cat - neither) / 2
    found = {span.start: span.score for span in classifier.explain(text, "shapley", label="鳥", top=None).evidence}
    assert found == pytest.approx({0: of_cat / 2, 2: of_dog, 4: of_cat / 2}, abs=1e-4)
    top = {span.text: span.score for span in classifier.explain(text, "shapley", label="鳥").evidence}
    assert top == pytest.approx({"猫": of_cat, "犬": of_dog}, abs=1e-4)


@pytest.mark.parametrize("method", METHODS)
def test_a_text_without_a_word_has_no_evidence(either, method):
    assert either.explain(" ﾞ", method).evidence == ()


def test_shapley_masks_a_word_throughout_a_long_text_if_there_are_ngrams(hybrid):
    text = "猫と、" * 15 + "犬と猫"
    cat, dog = ([(at, at + 1) for at, character in enumerate(text) if character == word] for word in "猫犬")
    neither, no_cat, no_dog, both = (log_odds(hybrid.score_masked(text, m)["猫"]) for m in (cat + dog, cat, dog, []))
    of_cat, of_dog = (both - no_cat + no_dog - neither) / 2, (both - no_dog + no_cat - neither) / 2
    result = hybrid.explain(text, label="猫")
    assert result.windows == 2
    assert {span.text: span.score for span in result.evidence} == pytest.approx({"猫": of_cat, "犬": of_dog}, abs=1e-4)


def test_ngrams_pick_few_words_of_a_long_text_unless_more_are_asked_for(hybrid, monkeypatch):
    text = "と、と、".join("庭道家株馬魚牛豚羊熊鹿猿狐山川海空車雨雪風花草森林石砂水火象")
    passes, score = [], Reader.score
    monkeypatch.setattr(Reader, "score", lambda self, masker, ids: passes.extend(ids) or score(self, masker, ids))
    result = hybrid.explain(text, label="鳥")
    assert result.evidence[0].text == "象"
    assert len(passes) <= 8 * result.windows  # one reading, two for each of three candidates, and one for all
    assert len(hybrid.explain(text, top=25).evidence) == 25


def test_shapley_takes_the_twelve_content_words_highest_in_wd(classifier):
    nouns = "猫犬鳥魚馬庭道車家株赤青白"
    text = "私と" + "と".join(nouns)
    weakest = min(nouns, key=lambda noun: scores(classifier, noun)[0])
    found = classifier.explain(text, "shapley", label="猫", top=None)
    assert (found.windows, {span.text for span in found.evidence}) == (1, set(nouns) - {weakest})


@pytest.mark.parametrize(
    ("text", "terms", "phrases"),
    [
        ("電池の持ちが良くない。", "電池 持ち 良くない", "電池 持ち 良くない"),
        ("新型カメラは防水に未対応だ", "新型 カメラ 防水 未対応", "新型カメラ 防水 未対応"),
        ("音は静かではありません", "音 静かではありません", "音 静かではありません"),
        ("どこでも使用できません", "どこ 使用できません", "どこ 使用できません"),
        ("……！", "……！", "……！"),
    ],
)
def test_terms_and_phrases_keep_their_negation(classifier, text, terms, phrases):
    [reading] = classifier.model.read([text])
    separator = " " if " " in terms else ""
    assert separator.join(text[term.start : term.end] for term in reading.terms) == terms
    assert separator.join(text[start:end] for start, end in reading.phrases) == phrases


def test_the_papers_four_methods(either):
    attention, wd, signed, proposed = (
        {(span.start, span.text): span.score for span in either.explain(LONG, name, label="犬", top=None).evidence}
        for name in ("attention", "wd", "attention-wd", "proposed")
    )
    assert wd == pytest.approx({key: scores(either, key[1])[1] for key in wd}, abs=1e-5)
    assert 0 < sum(attention.values()) < 2  # two layers, less what the special tokens get
    assert signed == pytest.approx({key: math.copysign(attention[key], wd[key]) for key in wd})
    words = sorted({word: score for (_, word), score in wd.items()}.items(), key=lambda item: -item[1])
    assert len(words) == 17
    assert proposed == {key: score for key, score in attention.items() if key[1] in dict(words[:2])}


def test_lime_is_repeatable_and_agrees_with_masking(classifier):
    first, second = (classifier.explain(SHORT, "lime", top=None) for _ in range(2))
    assert first == second
    whole = log_odds(first.probabilities[first.label])
    falls = [whole - log_odds(classifier.score_masked(SHORT, [span])[first.label]) for span in first.evidence]
    assert np.corrcoef(falls, [span.score for span in first.evidence])[0, 1] > 0.5


def test_top_keeps_each_word_once(classifier):
    every = classifier.explain(LONG, "attention", top=None).evidence
    top = classifier.explain(LONG, "attention", top=5).evidence
    assert [span.text for span in top] == list(dict.fromkeys(span.text for span in every))[:5]


def test_batches_and_threads_change_nothing(classifier):
    some = [SHORT, LONG, "猫"] * 3
    with ThreadPoolExecutor(3) as pool:
        for alone, batched in zip(pool.map(classifier.classify, some), classifier.classify_many(some), strict=True):
            assert alone.probabilities == pytest.approx(batched.probabilities, abs=1e-5)


def test_a_bad_text_in_a_batch_comes_after_the_results_before_it(classifier):
    results = classifier.classify_many([SHORT, " "])
    assert next(results).text == SHORT
    with pytest.raises(InputError, match="text 1 is empty"):
        next(results)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("猫" * 50_001, {}, "50,000"),
        (SHORT, {"method": "pairs"}, "unknown method 'pairs'"),
        (SHORT, {"label": "馬"}, "this model has 猫, 犬, 鳥"),
        (SHORT, {"top": 0}, "from 1 up"),
    ],
    ids=["long", "method", "label", "top"],
)
def test_refusals(classifier, text, options, message):
    with pytest.raises(InputError, match=message):
        classifier.explain(text, **options)


@pytest.mark.parametrize("method", ["shapley", "occlusion", "lime"])
def test_progress_rises_and_work_can_be_cancelled(either, method):
    seen, cancel = [], threading.Event()

    def watch(done, total):
        seen.append(done / total)
        if 0 < seen[-1] < 1:
            cancel.set()

    with pytest.raises(Cancelled):
        either.explain(SHORT if method == "lime" else LONG * 3, method, progress=watch, cancel=cancel)
    assert seen == sorted(seen)


def test_heads():
    logits = np.log(np.array([1, 3], np.float32))
    assert ClassifierHead().probabilities(logits) == pytest.approx([0.25, 0.75])
    assert ClassifierHead(softmax=False).probabilities(logits) == pytest.approx([0.5, 0.75])
    one = ClassifierHead(boundary=2.0)
    assert one.probabilities(one.scores(2 + logits[1:])) == pytest.approx([0.25, 0.75])
    assert one.log_odds(one.scores(2 + logits[1:]), 0) == pytest.approx(-math.log(3))

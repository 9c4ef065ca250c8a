import random

from konkyo_export.default.neighbours import loosely_related, neighbouring_compounds, neighbouring_sentences


def test_a_neighbour_is_the_nearest_sentence_with_other_english():
    translations = {
        "彼は毎朝駅まで歩く。": "He walks to the station every morning.",
        "彼は毎朝駅まで歩いて行く。": "He walks to the station each morning.",
        "彼は毎朝新聞を読む。": "He reads the paper at breakfast.",
        "雨だ": "It is raining.",
    }
    found = {example.a: example.b for example in neighbouring_sentences(translations)}
    assert found["彼は毎朝駅まで歩く。"] == "彼は毎朝新聞を読む。"
    assert "雨だ" not in found


def test_compounds_differ_in_the_marked_noun_alone():
    sentences = ["申請期限を教えてください。", "申請方法を教えてください。"]
    examples = [e for seed in range(20) for e in neighbouring_compounds(sentences, random.Random(seed))]
    assert {frozenset((example.a, example.b)) for example in examples} == {frozenset(sentences)}
    assert {example.marks for example in examples} == {(((2, 4),), ((2, 4),))}


def test_a_loose_pair_is_a_text_and_the_one_most_like_it():
    texts = ["猫が庭で寝ている。", "会費は毎月払う", "猫が庭を走っている。", "会費は毎年払う"]
    assert [texts.index(example.b) for example in loosely_related(texts)] == [2, 3, 0, 1]

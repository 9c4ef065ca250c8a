import pytest

from konkyo.inference.bundle import open_bundle
from konkyo.pairs.reader import TextReader
from konkyo.text.dependencies import NO_HEAD, find_heads


@pytest.mark.parametrize(
    ("text", "phrase", "head"),
    [
        ("父の大きな銀行で働いた。", "父の", "銀行で"),
        ("父の大きな銀行で働いた。", "大きな", "銀行で"),
        ("父の大きな銀行で働いた。", "銀行で", "働いた。"),
        ("兄は弟が書いた本を読んだ。", "弟が", "書いた"),
        ("兄は弟が書いた本を読んだ。", "書いた", "本を"),
        ("兄は弟が書いた本を読んだ。", "兄は", "読んだ。"),
        ("東京で生まれ、大阪で育った。", "東京で", "生まれ、"),
        ("東京で生まれ、大阪で育った。", "生まれ、", "育った。"),
        ("雨が降った。風も吹いた。", "降った。", None),
    ],
)
def test_a_phrase_depends_on_the_nearest_that_can_take_it(text, phrase, head):
    phrases = TextReader(open_bundle(None)).sentence(text).phrases
    texts = [text[own.start : own.end] for own in phrases]
    heads = find_heads([own.traits for own in phrases])
    assert heads[texts.index(phrase)] == (texts.index(head) if head else NO_HEAD)

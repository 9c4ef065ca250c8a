import pytest

from konkyo.files.spelling import LOWERED, RAISED, spell_effects, spell_number, starts_item


@pytest.mark.parametrize(
    ("style", "number", "spelled"),
    [
        ("japanese-informal", 1210, "千二百十"),
        ("japanese-formal", 23, "弐拾参"),
        ("cjk-decimal", 10, "一〇"),
        ("fullwidth-decimal", 12, "１２"),
        ("hiragana-iroha", 3, "は"),
        ("lower-alpha", 28, "ab"),
        ("upper-roman", 49, "XLIX"),
        ("circled-decimal", 20, "⑳"),
        ("circled-decimal", 21, "21"),
        ("katakana", 0, "0"),
        ("unknown", 4, "4"),
    ],
)
def test_numbers(style, number, spelled):
    assert spell_number(number, style) == spelled


@pytest.mark.parametrize("line", ["第19条の２ 区分", "２ 前項", "十一 電磁", "イ 電子", "(1) 送信", "※注", "色：白"])
def test_items(line):
    assert starts_item(line)


@pytest.mark.parametrize("line", ["第35条に定める", "一部を", "3.5倍の", "10 days later", "（１）に掲げる"])
def test_wrapped_lines(line):
    assert not starts_item(line)


@pytest.mark.parametrize(
    ("before", "effect", "script", "spelled"),
    [
        ("x", RAISED, "2", "x^2"),
        ("(a+b)", RAISED, "n", "(a+b)^n"),
        ("101", LOWERED, "2", "101_2"),
        ("10cm", RAISED, "2", "10cm2"),
        ("CO", LOWERED, "2", "CO2"),
        ("Wi-Fi", RAISED, "1", "Wi-Fi1"),
    ],
)
def test_a_script_is_spelled_where_level_text_would_say_something_else(before, effect, script, spelled):
    assert spell_effects(before + effect.format(script)) == spelled

import pytest

from konkyo.inference.bundle import DEFAULT_FOLDER, SPLITTER
from konkyo.text.sentence import analyse
from konkyo.text.splitters import FastSplitter
from konkyo_export.default.swaps import Swaps


def swapped(text):
    """The harmless swaps and the harmful ones, as pairs of texts."""
    phrases = analyse(text, FastSplitter.load(DEFAULT_FOLDER / SPLITTER)).phrases
    groups = [group for phrase in phrases for group in phrase.groups]
    swaps = Swaps(groups, [text[group.morphemes[0].start : group.morphemes[-1].end] for group in groups])
    return [{(swaps.text(x), swaps.text(y)) for x, y, _ in found} for found in (swaps.harmless(), swaps.harmful())]


@pytest.mark.parametrize(
    ("text", "pair", "harmless", "harmful"),
    [
        ("東京大学と京都大学が大阪府に協力した。", ("東京大学", "京都大学"), True, False),
        ("東京大学と京都大学が大阪府に協力した。", ("東京", "京都"), False, False),
        ("東京大学と京都大学が大阪府に協力した。", ("京都大学", "大阪府"), False, True),
        ("田中と鈴木が、それぞれ金と銀を得た。", ("田中", "鈴木"), False, False),
        ("1990年に着工し、1995年に完成した。", ("1990年", "1995年"), False, True),
        ("1990年に着工し、1995年に完成した。", ("着工", "完成"), False, True),
    ],
)
def test_only_the_items_of_a_list_may_change_places(text, pair, harmless, harmful):
    assert [pair in found for found in swapped(text)] == [harmless, harmful]

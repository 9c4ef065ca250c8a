import random

import numpy as np
import pytest

from konkyo.inference.bundle import DEFAULT_FOLDER, SPLITTER
from konkyo.text.splitters import FastSplitter
from konkyo_export.default.edits import Editor
from konkyo_export.default.families import CHANGED
from konkyo_export.default.lexicon import Lexicon
from konkyo_export.default.vectors import Table
from konkyo_export.phrase.examples import A_SAYS_MORE, SAME

TEXT = "市長は、古い図書館で書類及び写真を3日間保管しなければならない。"


@pytest.fixture(scope="module")
def editor():
    lexicon = Lexicon([], Table(["猫", "犬"], np.eye(2, dtype=np.float32)))
    return Editor(TEXT, FastSplitter.load(DEFAULT_FOLDER / SPLITTER), lexicon, random.Random(0))


@pytest.mark.parametrize(
    ("old", "new", "label"),
    [
        ("古い", "", A_SAYS_MORE),
        ("及び写真", "", A_SAYS_MORE),
        ("3日間", "4日間", CHANGED),
        ("しなければならない", "することができる", CHANGED),
    ],
)
def test_real_edits_have_their_labels(editor, old, new, label):
    edits = filter(None, (editor.real_edit() for _ in range(2000)))
    labels = {editor.render(edit.changes, range(len(editor.tokens)))[0]: edit.label for edit in edits}
    assert labels[TEXT.replace(old, new)] == label
    assert TEXT.replace("書類及び写真", "写真及び書類") not in labels


def test_a_rewording_keeps_the_force_and_marks_nothing(editor):
    same = [example for _ in range(200) for example in editor.pairs() if example.label == SAME]
    assert any("する必要がある" in example.b for example in same)
    assert all(example.marks == ((), ()) and "できる" not in example.b and "3日間" in example.b for example in same)

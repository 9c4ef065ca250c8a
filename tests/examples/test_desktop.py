import runpy
import threading
from pathlib import Path

import pytest

from konkyo import Explainer

pytest.importorskip("PySide6.QtWidgets", exc_type=ImportError)

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication


@pytest.fixture(scope="module")
def app():
    return QApplication.instance() or QApplication(["test", "-platform", "offscreen"])


@pytest.fixture
def window(app):
    window = runpy.run_path(str(Path(__file__).parents[2] / "examples/desktop.py"))["Window"]()
    window.show()
    yield window
    window.close()


def type_in(window, *texts):
    for editor, text in zip(window.editors, texts, strict=True):
        editor.setPlainText(text)


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        QTimer.singleShot(20, (loop := QEventLoop()).quit)
        loop.exec()
    pytest.fail("the window never got there")


def highlighted(editor):
    return "".join(
        selection.cursor.selectedText()
        for selection in sorted(editor.extraSelections(), key=lambda selection: selection.cursor.position())
    )


def test_highlights_cover_astral_characters_and_markup_stays_text(window):
    texts = "𠮷田さんが😀庭を走る。", "<b>猫</b>が&amp;歩く。"
    type_in(window, *texts)
    wait_until(window.evidence.topLevelItemCount)
    assert tuple(map(highlighted, window.editors)) == texts
    assert tuple(editor.toPlainText() for editor in window.editors) == texts
    assert window.verdict.textFormat() == Qt.TextFormat.PlainText


def test_a_refusal_replaces_the_last_answer(window):
    type_in(window, "猫", "犬")
    wait_until(window.evidence.topLevelItemCount)
    type_in(window, "猫" * 5000, "犬")
    wait_until(lambda: "5,000 characters" in window.verdict.text())
    assert (window.evidence.topLevelItemCount(), highlighted(window.editors[1])) == (0, "")


def test_typing_goes_on_while_the_model_works_and_the_old_answer_is_dropped(window, monkeypatch):
    explain, started, resume, shown = Explainer.explain, threading.Event(), threading.Event(), []

    def held(explainer, a, b, cancel):
        started.set()
        assert resume.wait(60)
        return explain(explainer, a, b)

    monkeypatch.setattr(Explainer, "explain", held)
    window.evidence.model().rowsInserted.connect(lambda *_: shown.append(window.evidence.topLevelItem(0).text(0)))
    type_in(window, "猫", "猫")
    wait_until(started.is_set)
    type_in(window, "鳥", "鳥")
    resume.set()
    wait_until(lambda: shown)
    assert shown == ["鳥"]

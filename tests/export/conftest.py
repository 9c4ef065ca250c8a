"""Runs `konkyo-export convert`, without the cut, so that a bundle can be held to the original's numbers."""

import pytest

from konkyo_export.cli import main


@pytest.fixture
def convert(tmp_path):
    return lambda *words: main([str(word) for word in ["convert", *words, "--uncut", "-o", tmp_path / "bundle"]])


@pytest.fixture
def refusal(convert, tmp_path, capsys):
    def run(*words):
        assert convert(*words) == 1
        assert not (tmp_path / "bundle").exists()
        return capsys.readouterr().err.splitlines()[-1]

    return run

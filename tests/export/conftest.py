"""Runs `konkyo-export convert`."""

import pytest

from konkyo_export.cli import main


@pytest.fixture
def convert(tmp_path):
    return lambda *words: main([str(word) for word in ["convert", *words, "-o", tmp_path / "bundle"]])


@pytest.fixture
def refusal(convert, tmp_path, capsys):
    def run(*words):
        assert convert(*words) == 1
        assert not (tmp_path / "bundle").exists()
        return capsys.readouterr().err.splitlines()[-1]

    return run

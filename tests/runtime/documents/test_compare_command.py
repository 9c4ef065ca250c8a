import io
import json
import re
import sys

import pytest

from konkyo.cli import main, options


@pytest.fixture(autouse=True)
def files(literal, tmp_path, monkeypatch):
    monkeypatch.setattr(options, "explainer_from", lambda _: literal)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_bytes("色：赤\r\n重さ：5g\r\n在庫があります。\r\n".encode("cp932"))
    (tmp_path / "b.txt").write_bytes("重さ\t8g\n色\t赤\n[bold]\x1b[2J".encode("utf-8-sig"))


def test_text(capsys):
    assert main(["compare", "a.txt", "b.txt"]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert lines[0] == "A: a.txt B: b.txt"
    assert re.fullmatch("≠ .* 重さ⟦：5⟧g 重さ ⟦8⟧g", lines[2])
    assert lines[3:5] == ["± Only in A 在庫があります。 (not stated)", r"± Only in B (not stated) [bold]\x1b[2J"]
    assert lines[-1].startswith("Differs 1 / Only in A 1 / Only in B 1 / Same ")


@pytest.mark.parametrize(
    ("name", "other", "edits"),
    [
        ("b.html", '<p><a href="/new">規約</a>に従う。', [["old", "new"]]),
        ("b.txt", "規約に従う。", []),
    ],
)
def test_a_link_that_leads_elsewhere_is_an_edit_between_versions(capsys, tmp_path, name, other, edits):
    (tmp_path / "a.html").write_text('<p><a href="/old">規約</a>に従う。', "utf-8")
    (tmp_path / name).write_text(other, "utf-8")
    assert main(["compare", "a.html", name, "--format", "json"]) == 0
    [row] = json.loads(capsys.readouterr().out)["rows"]
    assert [[edit["a"]["text"], edit["b"]["text"]] for edit in row["edits"]] == edits


def test_json_from_standard_input(capsys, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("𠮷野家\n重さ：8g".encode()), encoding="utf-8"))
    assert main(["compare", "a.txt", "-", "--format", "json"]) == 0
    rows = json.loads(capsys.readouterr().out)["rows"]
    assert [row["relation"] for row in rows] == ["only_a", "only_b", "differs", "only_a"]
    assert rows[2]["b"] == {"text": "重さ：8g", "start": 4, "end": 9, "utf16_start": 5, "utf16_end": 10}
    assert (rows[0]["b"], rows[0]["explanation"], rows[2]["explanation"]["a"]) == (None, None, "重さ：5g")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.txt", "c.txt"], "c.txt does not exist"),
        (["a.txt", "empty.txt"], "empty.txt is empty"),
        (["-", "-"], "only one of the documents"),
        (["a.txt", "b.txt", "-o", "b.txt"], "b.txt is also an input"),
        (["a.txt", "big.txt"], "big.txt has 3,000,000 bytes, and the limit is 500,000 characters"),
    ],
)
def test_refusals(capsys, tmp_path, arguments, message):
    (tmp_path / "empty.txt").touch()
    (tmp_path / "big.txt").write_bytes(b"a" * 3_000_000)
    assert main(["compare", *arguments]) == 1
    assert capsys.readouterr().err.startswith(f"konkyo: {message}")


def test_a_named_encoding_beside_utf8(capsys, tmp_path):
    (tmp_path / "a.txt").write_bytes("色：赤\n".encode("iso-2022-jp"))
    assert main(["compare", "a.txt", "b.txt"]) == 1
    assert "--encoding" in capsys.readouterr().err
    assert main(["compare", "a.txt", "b.txt", "--encoding", "iso-2022-jp", "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out)["a"] == "色：赤\n"

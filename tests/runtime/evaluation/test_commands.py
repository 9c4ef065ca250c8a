import json

import pytest

from konkyo.cli import main, options

ROWS = f"""a,b,label
白い車が走ります。,青い車が走ります。,4.0
[red]白\x1b[2J,[red]白\x1b[2J,5
猫が走る,猫が走る,3.0
猫が走る,{"猫" * 5000},2.0
猫が走る,猫が寝る,4.2
"""


@pytest.fixture
def file(tmp_path, toy, monkeypatch):
    monkeypatch.setattr(options, "explainer_from", lambda args: toy(1, {"白": -3}))
    (path := tmp_path / "pairs.csv").write_text(ROWS, encoding="utf-8")
    return str(path)


def test_audit_as_text(file, capsys):
    assert main(["audit", file]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "Row 2 judged dissimilar, labelled similar (4) P(similar) = 0.12" in lines
    assert "白い 青い -3.00 flips 0.73 flips 0.73 0.12" in lines
    assert "A [red]白\\x1b[2J" in lines
    assert any(line.startswith("Row 5 was refused: text B has 5,000 characters") for line in lines)


def test_audit_as_json(file, capsys):
    assert main(["audit", file, "--format", "json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["pairs"], result["left_out"], [m["row"] for m in result["mistakes"]]) == (3, 1, [3, 2])
    assert result["mistakes"][1]["causes"][0]["evidence"]["a"]["text"] == "白い"


def test_evaluate_as_text(file, capsys):
    assert main(["evaluate", file]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "0.333 ±0.333 - - 0.714 0.612 ±0.276" in lines
    assert "Methods on a sample of 3, seed 0" in lines
    assert any(line.startswith("Row 5 was refused: text B has 5,000 characters") for line in lines)


def test_evaluate_as_json(file, tmp_path):
    out = tmp_path / "out.json"
    assert main(["evaluate", file, "--methods", "pairs, random", "-o", str(out)]) == 0
    result = json.loads(out.read_bytes())
    assert ([refusal["row"] for refusal in result["refused"]], result["metrics"]["auc"]) == ([5], None)
    assert [[trial["row"] for trial in method["trials"]] for method in result["methods"]] == [[2, 3, 6]] * 2
    assert result["methods"][0]["masked"]["comprehensiveness"]["by_verdict"]["similar"] == {"value": 0, "error": None}


@pytest.mark.parametrize("command", ["audit", "evaluate"])
def test_the_input_is_never_overwritten(file, command, capsys):
    assert main([command, file, "--format", "text", "-o", file]) == 1
    assert "is also an input" in capsys.readouterr().err

import io
import json
import shutil
import subprocess
import sys

import pytest

from konkyo import Classifier
from konkyo.classification.methods import DEFAULT_METHOD, METHODS
from konkyo.cli import main

TEXT = "猫が庭を走る。\r\n\r\n犬が公園で寝る。赤い車が道路を走る。白い馬が青い家の庭を歩く。"


@pytest.fixture
def classify(classifier_bundle, capsys):
    def run(*arguments, model=classifier_bundle):
        assert main(["classify", *map(str, arguments), "--model", str(model)]) == 0
        out, err = capsys.readouterr()
        assert err == ""
        return out

    return run


def test_a_file_standard_input_and_a_text_give_the_librarys_result(classify, classifier_bundle, tmp_path, monkeypatch):
    expected = Classifier(classifier_bundle).explain(TEXT).to_dict()
    assert (expected["method"], expected["windows"]) == (DEFAULT_METHOD, 2)
    (tmp_path / "text.txt").write_bytes(TEXT.encode("cp932"))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode("utf-8-sig")), encoding="utf-8"))
    for source in ([tmp_path / "text.txt"], ["-"], ["--text", TEXT]):
        assert json.loads(classify(*source, "--format", "json")) == expected


@pytest.mark.parametrize("method", METHODS)
def test_the_method_the_label_and_top_are_obeyed(classify, classifier_bundle, method):
    expected = Classifier(classifier_bundle).explain("猫が庭を走る。", method, label="鳥", top=2)
    lines = classify("--text", "猫が庭を走る。", "--method", method, "--label", "鳥", "--top", 2).splitlines()
    assert lines[0].startswith(f"{expected.label}  P = 0.")
    assert lines[3] == f"Evidence for 鳥, by {method}"
    assert [line.split()[0] for line in lines[8:]] == [item.text for item in expected.evidence]


def test_the_ending_of_the_output_chooses_html(classify, tmp_path):
    assert classify("--text", TEXT, "-o", tmp_path / "out.html") == ""
    assert "Read in 2 windows" in (tmp_path / "out.html").read_text(encoding="utf-8")


def test_linked_entities_are_listed(classify, knowledge_classifier_bundle):
    out = classify("--text", "パソコンのマウス", model=knowledge_classifier_bundle)
    rows = sorted(line.split()[:3] for line in out.splitlines()[-2:])
    assert rows == [["パソコン", "computer", "パソコン"], ["マウス", "pointer", "マウス"]]


def test_a_terminal_gets_a_progress_bar(classifier_bundle, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    assert main(["classify", "--text", TEXT, "--model", str(classifier_bundle), "--format", "json"]) == 0
    out, err = capsys.readouterr()
    assert json.loads(out)["text"] == TEXT
    assert "100%" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--text", " "], "the text is empty"),
        (["--text", "あ" * 50_001], "the limit is 50,000"),
        (["猫が走る。" * 100], "give a text itself with --text"),
        (["-", "--label", "魚"], "unknown label '魚': this model has 猫, 犬, 鳥"),
        (["-", "--top", "0"], "from 1 up, not 0"),
        (["in.txt", "-o", "in.txt"], "would be overwritten"),
        (["in.txt", "-o", "out.csv"], "end the name out.csv in .txt or .json or .html"),
    ],
)
def test_an_error_is_one_line(classifier_bundle, capsys, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.txt").write_bytes(b"cat")
    assert main(["classify", *arguments, "--model", str(classifier_bundle)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"in.txt": b"cat"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.txt"], "required: --model"),
        (["--model", "m"], "one of the arguments FILE --text is required"),
        (["a.txt", "--text", "猫", "--model", "m"], "not allowed with"),
    ],
)
def test_it_needs_a_model_and_one_text(capsys, arguments, message):
    with pytest.raises(SystemExit, match="2"):
        main(["classify", *arguments])
    assert message in capsys.readouterr().err


def test_a_model_of_pairs_is_sent_to_explain(cross_encoder_bundle, capsys):
    assert main(["classify", "--text", "猫", "--model", str(cross_encoder_bundle)]) == 1
    assert "is a model of pairs, and this needs a classifier of single texts: use it with konkyo explain" in (
        capsys.readouterr().err
    )


@pytest.mark.parametrize("command", ["explain 猫 犬", "split 猫", "compare a a"])
def test_a_classifier_is_sent_to_classify(classifier_bundle, capsys, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a").write_bytes(b"cat")
    assert main([*command.split(), "--model", str(classifier_bundle)]) == 1
    assert "use it with konkyo classify" in capsys.readouterr().err


def test_an_ending_that_the_command_cannot_write_is_refused(tmp_path, capsys):
    assert main(["split", "猫が走る。", "-o", str(path := tmp_path / "x.HTML")]) == 1
    assert "does not write .html files" in capsys.readouterr().err
    assert not path.exists()
    assert main(["split", "猫が走る。", "-o", str(path), "--format", "text"]) == 0
    assert path.read_text(encoding="utf-8") == "猫が | 走る。\n"


def test_doctor_checks_a_classifiers_stored_probabilities(classifier_bundle, tmp_path, capsys):
    folder = shutil.copytree(classifier_bundle, tmp_path / "copy")
    assert main(["doctor", "--model", str(folder)]) == 0
    manifest = json.loads((folder / "manifest.json").read_bytes())
    assert f"{3 * len(manifest['references'])} stored scores match" in capsys.readouterr().out
    manifest["references"][-1]["probabilities"]["鳥"] += 0.25
    (folder / "manifest.json").write_text(json.dumps(manifest), encoding="utf-8")
    assert main(["doctor", "--model", str(folder)]) == 1
    assert "stored ones by up to 0.25" in capsys.readouterr().out


def test_doctor_says_that_a_graph_is_no_model(tiny_knowledge, capsys):
    assert main(["doctor", "--model", str(tiny_knowledge)]) == 1
    assert "is a knowledge graph, and has no scores to check: train a model with it" in capsys.readouterr().out


def test_classify_loads_no_torch(classifier_bundle):
    code = "import sys, konkyo.cli; konkyo.cli.main(sys.argv[1:]); sys.exit('torch' in sys.modules)"
    command = [sys.executable, "-c", code, "classify", "--text", "cat", "--model", classifier_bundle]
    assert b"Evidence for" in subprocess.run(command, capture_output=True, check=True).stdout

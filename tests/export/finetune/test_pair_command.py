import itertools
import json
import socket
import subprocess
import sys
import types
from pathlib import Path

import pytest

from konkyo import Explainer
from konkyo.inference.bundle import open_bundle
from konkyo_export.cli import main
from konkyo_export.finetune import trainer

# A task that a tiny model can learn: a pair is similar if the second text is red.
ROWS = [
    (f"{animal}が{place}を{verb}。", f"{colour * 4}にいます。", 4.6 if colour == "赤" else 2.2)
    for animal, place, verb, colour in itertools.product(
        "猫犬鳥魚馬", ("庭", "公園", "道路", "家"), ("走る", "歩く"), "赤青"
    )
]


def write_table(path, rows):
    path.write_text("\n".join(",".join(map(str, row)) for row in [("a", "b", "label"), *rows]), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def base(tiny_encoder):
    return tiny_encoder()


@pytest.fixture
def export(base, tmp_path, monkeypatch):
    """Runs the command on a table of rows, and fails the test if it reaches for the network."""
    lookups = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *_, **__: lookups.append(host) or [])

    def run(*options, rows=ROWS, output="bundle", embedder=("--embedder", base)):
        table = write_table(tmp_path / "pairs.csv", rows)
        fixed = ["pair", "--train", table, "-o", tmp_path / output, "--base", base, *embedder]
        return main([str(word) for word in [*fixed, "--learning-rate", "3e-3", "--epochs", "3", *options]])

    yield run
    assert lookups == []


def test_trains_and_writes_a_bundle(export, tmp_path, capsys):
    options = [
        "--bands",
        "--epochs",
        8,
        "--batch-size",
        8,
        "--data-credit",
        "The pet shop",
        "--data-licence",
        "CC0 1.0",
    ]
    assert export(*options, "--save-checkpoint", tmp_path / "weights", rows=[*ROWS, ("猫", "車", 0.4)]) == 0
    assert capsys.readouterr().out.startswith(f"Wrote {tmp_path / 'bundle'}: test accuracy 1.000, probabilities within")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bundle", "pairs.csv", "weights"]

    explainer = Explainer(tmp_path / "bundle")
    labels = [explainer.explain("猫が庭を走る。", f"{colour * 4}がいます。").label for colour in "赤青"]
    assert labels == ["similar", "dissimilar"]
    card = (tmp_path / "bundle/README.md").read_text(encoding="utf-8").splitlines()
    assert {
        "- Base: tiny-bert",
        "- Embedder fine-tuned: yes",
        "- File: pairs.csv",
        "- Credit: The pet shop",
        "- Licence: CC0 1.0",
        "- Pairs: train 64, validation 8, test 8",
        "- Learned: two labels",
        "- Learning rate: 0.003",
        "- Dropout: yes",
        "- Left out for their rating: 1",
        "- Test accuracy: 1",
    } <= set(card)

    private = [tmp_path.parent.name, Path(sys.prefix).as_posix() + "/lib", "にいます。"]
    assert (tmp_path / "weights/embedder/model.safetensors").is_file()
    for path in [*(tmp_path / "bundle").iterdir(), *(tmp_path / "weights").rglob("*.*")]:
        assert [text for text in private if text.encode() in path.read_bytes()] == [], path.name


def coloured(**labels):
    """Rows whose label goes by the colour in the second text."""
    return [(a, f"{colour * 4}にいます。", label) for a, _, _ in ROWS[::2] for colour, label in labels.items()]


def predictions(folder, colours):
    explainer = Explainer(folder)
    return [explainer.predict("猫が庭を走る。", f"{colour * 4}にいます。") for colour in colours]


def test_learns_every_rating_and_pairs_phrases_by_the_default_models_words(export, tmp_path, capsys):
    assert export("--epochs", 8, "--batch-size", 8, rows=coloured(赤=4.6, 青=2.9, 白=0.5), embedder=()) == 0
    assert "test accuracy 1.000, Pearson " in capsys.readouterr().out
    ratings = [found["rating"] for found in predictions(tmp_path / "bundle", "赤青白")]
    assert ratings == pytest.approx([4.6, 2.9, 0.5], abs=0.3)

    explainer = Explainer(tmp_path / "bundle")
    assert explainer.score("猫が庭を走る。", "赤赤赤赤にいます。") > 0.99
    evidence = explainer.explain("医師が自動車を買う。", "車を医者が購入する。", "paper").evidence
    assert [item.b.text for item in evidence] == ["医者が", "車を", "購入する。"]
    assert "embedder.onnx" not in explainer.model.bundle.files
    assert "CC BY-SA 4.0: see word-vectors.md" in (tmp_path / "bundle/README.md").read_text(encoding="utf-8")
    assert "## Sources" in (tmp_path / "bundle/word-vectors.md").read_text(encoding="utf-8")


def test_learns_labels_of_the_users_own(export, tmp_path):
    options = ["--similar-label", "本命", "--epochs", 8, "--batch-size", 8]
    assert export(*options, rows=coloured(赤="代替", 青="本命", 白="無関係"), embedder=()) == 0
    found = predictions(tmp_path / "bundle", "赤青白")
    assert [max(chances, key=chances.get) for chances in found] == ["代替", "本命", "無関係"]
    score = Explainer(tmp_path / "bundle").score("猫が庭を走る。", "青青青青にいます。")
    assert score == pytest.approx(found[1]["本命"], abs=1e-5)


def test_learns_meanings_in_both_directions(export, tmp_path):
    rows = coloured(赤="same", 青="a_says_more", 白="conflict")
    assert export("--epochs", 12, "--batch-size", 16, rows=rows, embedder=()) == 0
    pairs = [("猫が庭を走る。", f"{colour * 4}にいます。") for colour in "赤青白"]
    verdicts = Explainer(tmp_path / "bundle").judge_many([*pairs, pairs[1][::-1]])
    assert [verdict.meaning for verdict in verdicts] == ["same", "a_says_more", "conflict", "b_says_more"]


def test_an_entity_has_one_effect_in_both_directions_of_entailment(export, tiny_knowledge, tmp_path):
    rows = coloured(赤="含意", 青="中立", 白="矛盾")
    assert export("--knowledge", tiny_knowledge, "--epochs", 1, rows=rows, embedder=()) == 0
    explainer, texts = Explainer(tmp_path / "bundle"), ("猫が公園にいます。", "犬が走る。")
    there, back = ({x.entity: x.effect for x in explainer.explain(*pair).knowledge} for pair in (texts, texts[::-1]))
    assert list(there) == ["cat", "park", "dog"]
    assert there == pytest.approx(back, abs=1e-5)


def test_trains_with_knowledge(export, tiny_knowledge, tmp_path, capsys):
    assert export("--knowledge", tiny_knowledge, "--linking", "plain", "--keep-embedder", "--epochs", 1) == 0
    assert "of the training texts have a linked entity" in capsys.readouterr().err
    explainer = Explainer(tmp_path / "bundle")
    assert explainer.model.bundle.provenance["figures"]["largest_probability_gap"] < 1e-5
    found = explainer.explain("猫が走る。", "マウスがいます。").knowledge
    assert [(x.side, x.entity, x.effect != 0) for x in found] == [("a", "cat", True), ("b", "pointer", True)]


def test_the_embedder_changes_unless_it_is_kept(export, base, tmp_path):
    from konkyo_export.checkpoints.loading import load_embedder

    [original] = load_embedder(str(base)).encode(["赤い"], normalize_embeddings=True)
    assert (export("--keep-embedder", output="kept"), export(output="tuned")) == (0, 0)
    kept, tuned = (
        Explainer(tmp_path / name).model.scorer.pairing.embed_texts(["赤い"])[0] for name in ("kept", "tuned")
    )
    assert kept @ original == pytest.approx(1, abs=1e-3)
    assert tuned @ original < 0.99


def test_an_interrupted_run_resumes_to_the_same_model(export, tmp_path, monkeypatch, capsys):
    assert export(output="whole") == 0
    begun = itertools.count(1)

    def interrupt(*_, **__):
        if next(begun) in (3, 7):  # each model's third epoch
            raise KeyboardInterrupt

    monkeypatch.setattr(trainer._Progress, "on_epoch_begin", interrupt, raising=False)
    for _ in range(2):
        assert export() == 130
        assert not (tmp_path / "bundle").exists()
        [folder] = (tmp_path / "bundle.work").glob("*/*.partial/epochs")
        (folder / "checkpoint-99").mkdir()  # one that was being written
    assert export() == 0

    messages = capsys.readouterr().err
    assert "Fine-tuning the cross-encoder\nResuming after epoch 2\n" in messages
    assert "Fine-tuning the embedder\nResuming after epoch 2\n" in messages
    assert next(begun) == 9  # six epochs, two of them begun twice
    assert open_bundle(tmp_path / "bundle").files == open_bundle(tmp_path / "whole").files
    assert not (tmp_path / "bundle.work").exists()


@pytest.mark.parametrize(
    ("options", "rows", "message"),
    [
        ([], ROWS[:9], "at least 10 different examples, and there are 9"),
        ([], [(a, b, "red") for a, b, _ in ROWS], "unknown label 'red'"),
        (["--similar-label", "pink"], ROWS, "--similar-label pink is not one of the labels"),
        ([], [(a, b, number % 3) for number, (a, b, _) in enumerate(ROWS)], "if the numbers are labels, name the one"),
        ([], ROWS[::2], "every training pair is similar"),
        ([], [("猫" * 130, "猫", 5), *ROWS], "row 2: the pair has 135 tokens, and this model reads at most 128"),
        ([], [("猫", "\u200b", 5), *ROWS], "row 2: text B is empty"),
        (["--column-label", "grade"], ROWS, "grade"),
        (["--base", "./no/such/folder"], ROWS, "cannot load the model ./no/such/folder"),
        (["--embedder", "./no/such/folder"], ROWS, "cannot load the model ./no/such/folder"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(export, tmp_path, capsys, options, rows, message):
    assert export(*options, rows=rows) == 1
    last = capsys.readouterr().err.splitlines()[-1]
    assert last.startswith("konkyo-export: ")
    assert message in last
    assert [path.name for path in tmp_path.iterdir()] == ["pairs.csv"]


def test_an_unknown_architecture_is_refused_before_training(export, tiny_encoder, capsys):
    assert export("--base", tiny_encoder("electra")) == 1
    assert capsys.readouterr().err.endswith(
        "is an unsupported kind of model, electra: use bert, roberta, xlm-roberta, modernbert, deberta-v2\n"
    )


def test_a_tokenizer_that_the_runtime_lacks_is_refused_before_training(export, tiny_encoder, capsys):
    folder = tiny_encoder(pieces="wordpiece")
    (folder / "tokenizer.json").unlink()
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "BertJapaneseTokenizer"}', encoding="utf-8")
    assert export("--base", folder) == 1
    assert "uses basic word splitting, and konkyo reproduces only plain MeCab" in capsys.readouterr().err


def test_mecab_models_train_and_keep_their_own_dictionaries(export, tiny_encoder, tmp_path, capsys):
    models = ["--base", tiny_encoder(pieces="unidic_lite"), "--embedder", tiny_encoder(pieces="unnamed"), "--epochs", 1]
    assert export(*models) == 1
    assert capsys.readouterr().err.endswith("give --mecab-dictionary ipadic or unidic_lite\n")
    assert export(*models, "--mecab-dictionary", "ipadic") == 0
    files = (tmp_path / f"bundle/{role}.mecab.json" for role in ("classifier", "embedder"))
    assert [json.loads(path.read_bytes())["dictionary"] for path in files] == ["unidic_lite", "ipadic"]
    assert len(Explainer(tmp_path / "bundle").explain("猫が走る。", "犬が歩く。", "paper").evidence) == 2


def test_modernbert_trains(export, tiny_encoder):
    assert export("--base", tiny_encoder("modernbert"), "--keep-embedder", "--epochs", 1) == 0


def test_folders_in_use_are_refused(export, tmp_path, capsys):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/notes.txt").touch()
    assert export(output="mine") == 1
    assert export("--save-checkpoint", tmp_path / "mine") == 1
    assert export("--save-checkpoint", tmp_path / "bundle/weights") == 1
    assert [line.split(": ", 1)[1] for line in capsys.readouterr().err.splitlines()] == [
        f"{tmp_path / 'mine'} holds notes.txt, which is no part of a bundle: choose another folder",
        f"{tmp_path / 'mine'} exists and is not an empty folder: choose another place for the checkpoint",
        "the checkpoint and the bundle need separate folders, neither inside the other",
    ]


@pytest.mark.parametrize("option", ["--epochs=0", "--limit=-1", "--learning-rate=nan", "--seed=-1", "--batch-size=x"])
def test_a_number_out_of_range_is_refused(export, capsys, option):
    with pytest.raises(SystemExit, match="2"):
        export(option)
    assert f"argument {option.split('=')[0]}: expected a" in capsys.readouterr().err


def test_without_the_extra_there_is_help_and_an_install_command(tmp_path):
    def run(*arguments):
        script = "import sys; sys.modules['torch'] = None; from konkyo_export.cli import main; sys.exit(main())"
        return subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, encoding="utf-8")

    assert "--keep-embedder" in run("pair", "--help").stdout
    refused = run("pair", "--train", write_table(tmp_path / "pairs.csv", ROWS), "-o", tmp_path / "bundle")
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    assert refused.stderr.endswith('pip install ".[export]"\n')


def test_default_hands_its_folders_to_the_build(monkeypatch):
    calls = []
    build = types.SimpleNamespace(build_default=lambda *folders: calls.append(folders))
    monkeypatch.setitem(sys.modules, "konkyo_export.default.build", build)
    assert main(["default", "--data", "sets"]) == 0
    assert calls == [
        (Path("sets"), Path("models/pairs"), Path("models/default"), Path("models/default.work").resolve())
    ]

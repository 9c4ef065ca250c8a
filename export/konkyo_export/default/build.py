"""Builds the default bundle in stages. Each finished stage is kept in the work folder, so a rerun goes on from there."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from konkyo import Explainer
from konkyo.bundle import SPLITTER, checksum
from konkyo.scorers.phrase_encoder import WordVectorIndex
from konkyo.scorers.phrase_model import THESAURUS, TOKENIZER, WORDS
from konkyo.text.ginza import GinzaSplitter
from konkyo_export.checking import REFERENCE_PAIRS
from konkyo_export.default import figures
from konkyo_export.default.batches import Lessons
from konkyo_export.default.card import BASE, CREDITS, write_card
from konkyo_export.default.corpora import FILES, Corpora
from konkyo_export.default.distillation import distil
from konkyo_export.default.examples import gather_examples, rating_to_target
from konkyo_export.default.graphs import round_weights, write_graphs
from konkyo_export.default.network import Shape
from konkyo_export.default.splitter import ask_ginza, boundary_f1, lesson_sentences, teach_splitter
from konkyo_export.default.steps import save
from konkyo_export.default.tensors import Tensors
from konkyo_export.default.thesaurus import build_thesaurus, read_contrast_sets
from konkyo_export.default.training import PhraseNetwork, Recipe, fine_tune
from konkyo_export.default.vocabulary import WordVectors, trim_base
from konkyo_export.work import fingerprint, once
from konkyo_export.writing import check_agreement, check_destination, drafting, write_manifest

NAME = "konkyo-default-1"
MAX_CHARACTERS = 300
TUNING = "jsts tuning", "written tuning"
WEIGHTS = "weights.pt"


def build_default(
    data: Path, pairs: Path, output: Path, work: Path, recipe: Recipe | None = None, base: str = BASE
) -> None:
    check_destination(output)
    corpora, recipe = Corpora(data), recipe or Recipe()
    work.mkdir(parents=True, exist_ok=True)
    sources = [*(data / name for name in FILES.values()), *sorted([*pairs.glob("*.tsv"), *pairs.glob("*.txt")])]
    key = fingerprint([base, *map(checksum, sources)])
    prepared = once(work / f"prepared-{key}", lambda folder: prepare(corpora, pairs, base, work / "ginza.json", folder))
    trained = once(
        work / f"trained-{fingerprint([key, asdict(recipe)])}", lambda folder: train(prepared, recipe, folder)
    )

    lessons = Lessons(prepared / "lessons.npz", "cpu")
    shape, network = _untrained(prepared, lessons, recipe)
    network.load_state_dict(torch.load(trained / WEIGHTS, map_location="cpu"))
    round_weights(network.eval())
    _calibrate(network, lessons)
    with drafting(output) as draft:
        write_graphs(network, shape, draft)
        for name in (TOKENIZER, WORDS, THESAURUS, SPLITTER):
            shutil.copyfile(prepared / name, draft / name)
        _describe(draft, {}, [])
        explainer = Explainer(draft, "cpu")
        expected = torch.cat([network.scores(lessons, lessons.of_source(name)) for name in TUNING]).sigmoid()
        texts = json.loads((prepared / "tuning.json").read_bytes())
        gap = check_agreement(expected.tolist(), list(explainer.score_many(texts)))
        measured = {
            "JSTS valid": figures.jsts_figures(explainer, corpora),
            "Set-aside pairs": figures.contrast_figures(explainer, figures.family_examples(pairs, "set-aside")),
            "Bunsetsu of GSD dev": json.loads((prepared / "splitter-figures.json").read_bytes()),
        }
        references = [{"a": a, "b": b, "probability": explainer.score(a, b)} for a, b in REFERENCE_PAIRS]
        provenance = {"base": base, "data": CREDITS, "recipe": asdict(recipe), "figures": measured, "gap": gap}
        _describe(draft, provenance, references)
        write_card(draft, explainer, measured, gap)


def prepare(corpora: Corpora, pairs: Path, base: str, ginza_answers: Path, folder: Path) -> None:
    """Everything that needs Sudachi, GiNZA or transformers."""
    splitter = teach_splitter(ask_ginza(lesson_sentences(corpora), ginza_answers))
    scores = {
        "boundary F1": boundary_f1(splitter, corpora),
        "GiNZA's boundary F1": boundary_f1(GinzaSplitter(), corpora),
    }
    tokenizer, weights = trim_base(base)
    vectors, thesaurus = WordVectors.load(), build_thesaurus(read_contrast_sets(pairs))
    tensors = Tensors(tokenizer, splitter, thesaurus, WordVectorIndex(vectors.index()))
    kept = {name: tensors.add(name, examples) for name, examples in gather_examples(corpora, pairs, vectors).items()}
    tensors.add_spare_words(vectors.rows)

    tuning = [(example.a, example.b) for name in TUNING for example in kept[name]]
    documents = {
        SPLITTER: splitter.weights,
        THESAURUS: thesaurus,
        "tuning.json": tuning,
        "splitter-figures.json": scores,
    }
    for name, content in documents.items():
        (folder / name).write_text(json.dumps(content, ensure_ascii=False, separators=(",", ":")), encoding="utf-8")
    tokenizer.save(str(folder / TOKENIZER), pretty=False)
    torch.save(weights, folder / "base.pt")
    np.save(folder / WORDS, vectors.index())
    np.save(folder / "vectors.npy", vectors.table)
    np.savez_compressed(folder / "lessons.npz", allow_pickle=False, **tensors.arrays())


def train(prepared: Path, recipe: Recipe, folder: Path) -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    lessons = Lessons(prepared / "lessons.npz", device)
    shape, network = _untrained(prepared, lessons, recipe)
    if not (distilled := folder / "distilled.pt").exists():
        base = torch.load(prepared / "base.pt")
        student = distil(
            base, shape, lessons, recipe.distillation_steps, recipe.distillation_batch_size, folder / "distilling.pt"
        )
        save(student.state_dict(), distilled)
    network.encoder.load_state_dict(torch.load(distilled, map_location="cpu"))
    fine_tune(network.to(device), lessons, recipe, folder / "fine-tuning.pt")
    torch.save(network.state_dict(), folder / WEIGHTS)


def _untrained(prepared: Path, lessons: Lessons, recipe: Recipe) -> tuple[Shape, PhraseNetwork]:
    base = torch.load(prepared / "base.pt", mmap=True)
    (vocabulary, hidden), inner = base["tokens.weight"].shape, len(base["blocks.0.up.bias"])
    shape = Shape(vocabulary, len(lessons.traits), len(lessons.facts), recipe.layers, hidden, inner=inner)
    torch.manual_seed(recipe.seed)
    return shape, PhraseNetwork(shape, torch.from_numpy(np.load(prepared / "vectors.npy")))


def _calibrate(network: PhraseNetwork, lessons: Lessons) -> None:
    """Platt scaling on the tuning part, where captions count only if they are in one of the paper's bands."""
    captions, written = (lessons.of_source(name) for name in TUNING)
    targets = lessons.data["example_target"]
    low, high, top = (rating_to_target(rating) for rating in (1.95, 2.65, 3.75))
    captions = captions[(targets[captions] > top) | ((targets[captions] > low) & (targets[captions] < high))]
    examples = torch.cat([captions, written])
    weights = [len(written) / len(captions)] * len(captions) + [1] * len(written)
    fit = LogisticRegression().fit(network.scores(lessons, examples)[:, None], targets[examples] > 0.5, weights)
    network.comparer.calibration.weight.fill_(float(fit.coef_[0, 0]))
    network.comparer.calibration.bias.fill_(float(fit.intercept_[0]))


def _describe(draft: Path, provenance: dict[str, object], references: list[dict[str, object]]) -> None:
    write_manifest(
        draft,
        name=NAME,
        task="pair",
        scorer="phrase",
        labels=["dissimilar", "similar"],
        max_characters=MAX_CHARACTERS,
        settings={},
        provenance=provenance,
        references=references,
    )

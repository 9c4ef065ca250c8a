"""Builds the default bundle in stages. The work folder keeps each finished one, so a rerun goes on from there."""

import json
import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

from konkyo import Explainer
from konkyo.inference.bundle import SPLITTER, checksum
from konkyo.pairs.scorers.phrase_model import THESAURUS
from konkyo.pairs.scorers.word_table import WORDS, WordIndex
from konkyo.text.sentence import ANALYSIS_VERSION
from konkyo_export.bundles.words import check_bundle, references, write_files
from konkyo_export.bundles.writing import check_destination, drafting, write_manifest
from konkyo_export.default import figures
from konkyo_export.default.card import CREDITS, write_card
from konkyo_export.default.corpora import FILES, Corpora
from konkyo_export.default.mix import FORGETTING, Mix, rehearsal_examples
from konkyo_export.default.splitter import ask_ginza, boundary_figures, lesson_sentences, teach_splitter
from konkyo_export.default.thesaurus import build_thesaurus, read_contrast_sets
from konkyo_export.default.vectors import GLOSS_MODEL, WORD_MODEL, Table, word_vectors
from konkyo_export.phrase.examples import Example
from konkyo_export.phrase.network import Shape
from konkyo_export.phrase.tensors import Analyser, Dataset
from konkyo_export.phrase.training import Network, Schedule, calibrate, predict, train
from konkyo_export.work import fingerprint, once, report

NAME = "konkyo-default-2"

_TABLE, _ARRAYS, _WEIGHTS, _SPLITTER_FIGURES = "table.npz", "arrays.npz", "weights.pt", "splitter-figures.json"
_CAUTION = 0.3  # chosen on the tuning parts: more differences are caught, at much the same balanced accuracy
_VECTOR_SIZE = 0.5  # the root mean square of a word vector's numbers


@dataclass(frozen=True)
class Recipe:
    words: int = 100_000
    teachers: tuple[str, str] = WORD_MODEL, GLOSS_MODEL
    shape: Shape = field(default_factory=Shape)
    schedule: Schedule = field(default_factory=Schedule)
    finish: Schedule = field(default_factory=partial(Schedule, steps=9000, rate=1e-3, table_rate=1.2e-3, seed=1))


def build_default(data: Path, pairs: Path, output: Path, work: Path, recipe: Recipe | None = None) -> None:
    check_destination(output)
    corpora, recipe = Corpora(data), recipe or Recipe()
    work.mkdir(parents=True, exist_ok=True)
    sources = [data / name for name in FILES.values()] + sorted(pairs.glob("*.txt"))
    key = fingerprint([ANALYSIS_VERSION, recipe.words, recipe.teachers, recipe.shape.vector, *map(checksum, sources)])
    lexicon = once(work / f"lexicon-{key}", partial(write_lexicon, corpora, pairs, recipe, work))
    key = fingerprint([key, *map(checksum, sorted(pairs.glob("*.tsv")))])
    examples = once(work / f"examples-{key}", partial(write_examples, corpora, pairs, lexicon))
    key = fingerprint([key, asdict(recipe)])
    trained = once(work / f"trained-{key}", partial(write_weights, lexicon, examples, recipe))
    network = untrained(lexicon, recipe)
    network.load_state_dict(torch.load(trained / _WEIGHTS))
    with drafting(output) as draft:
        write_bundle(network, corpora, pairs, lexicon, recipe, draft)


def write_lexicon(corpora: Corpora, pairs: Path, recipe: Recipe, cache: Path, folder: Path) -> None:
    """All that is taught by other models: the splitter and the word vectors. And the thesaurus."""
    splitter = teach_splitter(ask_ginza(lesson_sentences(corpora), cache / f"ginza-{ANALYSIS_VERSION}.json"))
    documents = {
        SPLITTER: splitter.weights,
        THESAURUS: build_thesaurus(read_contrast_sets(pairs, corpora)),
        _SPLITTER_FIGURES: boundary_figures(splitter, corpora),
    }
    for name, content in documents.items():
        (folder / name).write_text(json.dumps(content, ensure_ascii=False, separators=(",", ":")), encoding="utf-8")
    table = word_vectors(corpora.lines("edict"), recipe.words, recipe.shape.vector, recipe.teachers, cache)
    np.savez(folder / _TABLE, words=table.words, vectors=table.vectors)
    np.save(folder / WORDS, WordIndex.build(table.words))


def write_examples(corpora: Corpora, pairs: Path, lexicon: Path, folder: Path) -> None:
    """A folder of arrays for each source, and their shares in each stage."""
    analyser = Analyser.open(lexicon)
    sources = Mix(corpora, pairs, analyser.splitter, open_table(lexicon)).sources()
    for name, source in sources.items():
        if not (folder / name).exists():
            examples = list(source.examples(random.Random(name)))
            report(f"Analysing {len(examples):,} pairs: {name}")
            once(folder / name, partial(_write_arrays, analyser, examples))
    shares = {name: (source.share, source.share + source.late) for name, source in sources.items()}
    (folder / "shares.json").write_text(json.dumps(shares), encoding="utf-8")


def write_weights(lexicon: Path, examples: Path, recipe: Recipe, folder: Path) -> None:
    shares = json.loads((examples / "shares.json").read_bytes())
    arrays = {name: dict(np.load(examples / name / _ARRAYS)) for name in shares}
    dataset = Dataset({name: own for name, own in arrays.items() if own})
    network = untrained(lexicon, recipe)
    for stage, (title, schedule) in enumerate({"training": recipe.schedule, "finishing": recipe.finish}.items()):
        drawn = [(dataset.of_source(name), shares[name][stage]) for name in dataset.sources if shares[name][stage]]
        train(network, dataset, drawn, FORGETTING, schedule, folder / f"{title}.pt")
    torch.save(network.state_dict(), folder / _WEIGHTS)


def write_bundle(network: Network, corpora: Corpora, pairs: Path, lexicon: Path, recipe: Recipe, draft: Path) -> None:
    """Calibrate on the tuning parts, write the files, check them against PyTorch, and measure them."""
    analyser = Analyser.open(lexicon)
    labelled = corpora.asdc("tuning") + corpora.jcm("tuning") + corpora.styles("tuning")
    labelled += figures.family_examples(pairs, "tuning", rich=True)
    rated = figures.in_bands(corpora.jsts("tuning"))
    tuning = Dataset({"labelled": analyser.arrays(labelled), "rated": analyser.arrays(rated)})
    calibrate(network, tuning, tuning.of_source("labelled"), tuning.of_source("rated"), _CAUTION)

    rehearsal = _with_closeness(rehearsal_examples(pairs), network, analyser)
    about = write_files(network, lexicon, rehearsal, NAME, draft)
    write_manifest(draft, **about, provenance={}, references=[])
    explainer = Explainer(draft, "cpu")
    gap = check_bundle(explainer, network, labelled)
    measured = figures.public_figures(explainer.judge_many, corpora) | figures.family_figures(explainer, pairs)
    measured |= json.loads((lexicon / _SPLITTER_FIGURES).read_bytes())
    provenance = {"data": CREDITS, "recipe": asdict(recipe), "figures": measured, "gap": gap}
    write_manifest(draft, **about, provenance=provenance, references=references(explainer))
    write_card(draft, explainer, measured, gap)


def open_table(lexicon: Path) -> Table:
    with np.load(lexicon / _TABLE) as stored:
        return Table(stored["words"].tolist(), stored["vectors"])


def untrained(lexicon: Path, recipe: Recipe) -> Network:
    vectors = torch.from_numpy(open_table(lexicon).vectors) * _VECTOR_SIZE * recipe.shape.vector**0.5
    torch.manual_seed(recipe.schedule.seed)
    return Network(torch.cat([torch.zeros_like(vectors[:1]), vectors]), recipe.shape)


def _with_closeness(examples: list[Example], network: Network, analyser: Analyser) -> list[Example]:
    """Unrated examples get the network's own closeness, so that rehearsing them keeps its scale where it is."""
    arrays = analyser.arrays(examples)
    dataset = Dataset({"all": arrays})
    scores, _ = predict(network, dataset, dataset.of_source("all"))
    rated = []
    for number, own in zip(arrays["kept"], scores.sigmoid().tolist(), strict=True):
        example = examples[number]
        rated.append(replace(example, closeness=round(own, 3)) if example.closeness is None else example)
    return rated


def _write_arrays(analyser: Analyser, examples: Sequence[Example], folder: Path) -> None:
    np.savez(folder / _ARRAYS, allow_pickle=False, **analyser.arrays(examples))

"""The knowledge paper's experiment: the childcare FAQ's five large categories, by five-fold cross-validation.

python benchmarks/faq.py dataset.csv [--knowledge DIR [--linking plain] [--shuffled]] [--seeds 0 1]

Each fold is trained as `konkyo-export classifier` does by default, and scored in PyTorch. The folds never change.
"""

import argparse
import dataclasses
import json
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import torch
from sklearn.model_selection import StratifiedKFold
from tfidf import percent, tfidf_answers

from konkyo.knowledge.linking import EntityLink, Linker
from konkyo.tables.texts import LabelledText, read_labelled_texts
from konkyo_export.checkpoints import tokenizing
from konkyo_export.checkpoints.injection import Knowledge
from konkyo_export.finetune.base import Base
from konkyo_export.finetune.classifier import Windows, add_linear_part, fine_tune
from konkyo_export.finetune.data import TextData
from konkyo_export.finetune.ngrams import ngram_scores
from konkyo_export.finetune.recipe import CLASSIFIER_RECIPE

FEWEST_ROWS = 60
FOLDS = 5


def large_categories(path: Path) -> list[LabelledText]:
    rows = read_labelled_texts(path, text="サンプル 問い合わせ文", label="カテゴリ1")
    counts = Counter(row.label for row in rows)
    return [row for row in rows if counts[row.label] >= FEWEST_ROWS]


def shuffled(knowledge: Knowledge) -> Knowledge:
    """The control: the same words are linked, and each entity always gets the vector of some other one."""
    other = np.random.default_rng(0).permutation(knowledge.bundle.provenance["graph"]["entities_with_a_label"])

    class Shuffled(Linker):
        def __call__(self, text: str) -> list[EntityLink]:
            return [link._replace(row=int(other[link.row])) for link in knowledge.linker(text)]

    return dataclasses.replace(knowledge, linker=Shuffled(*knowledge.linker))


def right_answers(data: TextData, test: list[LabelledText], base: Base, seed: int) -> dict[str, np.ndarray]:
    """Whether each test text gets its label from the classifier, from each part of it, and from the baseline."""
    split = data.split(seed)
    with tempfile.TemporaryDirectory() as folder:
        fine_tune(base, data.labels, split, dataclasses.replace(CLASSIFIER_RECIPE, seed=seed), Path(folder))
        ngrams, _ = add_linear_part(data.labels, split, Path(folder))
        model, tokenizer = base.load_trained(Path(folder))
        masker = tokenizing.runtime_masker(model, tokenizer, Path(folder), base.knowledge)
        windows = Windows(test, data.labels, masker, base.window_of(model, tokenizer))
        with torch.inference_mode():
            logits = torch.cat([model.eval()(torch.tensor([row["input_ids"]])).logits for row in windows.rows])
    transformer = ngrams.transformer_weight * windows.scores(logits.numpy())
    linear = ngram_scores(ngrams, test)
    parts = {"The classifier": transformer + linear, "Its transformer": transformer, "Its linear part": linear}
    answers = {name: scores.argmax(axis=1) == windows.labels for name, scores in parts.items()}
    return answers | {"TF-IDF": next(iter(tfidf_answers(data.texts, test).values()))}


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("file", type=Path)
    parser.add_argument("--knowledge", type=Path)
    parser.add_argument("--linking", default="context")
    parser.add_argument("--shuffled", action="store_true")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    args = parser.parse_args()

    rows = large_categories(args.file)
    knowledge = Knowledge.open(args.knowledge, args.linking) if args.knowledge else None
    if knowledge:
        print(json.dumps(knowledge.coverage(row.text for row in rows)))
    base = Base(knowledge=shuffled(knowledge) if args.shuffled else knowledge)
    folds = list(StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(rows, [row.label for row in rows]))
    answers = defaultdict(lambda: np.zeros(len(rows)))  # for each question, the share of the seeds that get it right
    for seed in args.seeds:
        for fold, (train, test) in enumerate(folds):
            found = right_answers(TextData(args.file, [rows[i] for i in train]), [rows[i] for i in test], base, seed)
            for name, right in found.items():
                answers[name][test] += right / len(args.seeds)
            wrong = {name: test[~right].tolist() for name, right in found.items()}
            print(json.dumps({"seed": seed, "fold": fold, "wrong": wrong}), flush=True)
    for name, right in answers.items():
        print(f"{name}, on {len(rows)} questions: {percent(right)}")


if __name__ == "__main__":
    main()

"""The baseline for a classifier: TF-IDF with a linear SVM, whose terms and C are chosen by cross-validation."""

from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.svm import LinearSVC

from konkyo.tables.texts import LabelledText
from konkyo.text.cuts import long_morphemes
from konkyo.text.morphemes import normalise


def _lemmas(text: str) -> list[str]:
    return [word.lemma for word in long_morphemes(text) if not word.blank]


TERMS = {
    "words": {"analyzer": _lemmas},
    "1 or 2 characters": {"analyzer": "char", "ngram_range": (1, 2), "preprocessor": normalise},
    "1 to 3 characters": {"analyzer": "char", "ngram_range": (1, 3), "preprocessor": normalise},
}


def tfidf_answers(train: Sequence[LabelledText], test: Sequence[LabelledText]) -> dict[str, np.ndarray]:
    """For each kind of term, whether each test text gets its label. The best in cross-validation comes first."""
    tried = []
    for name, settings in TERMS.items():
        vectorizer = TfidfVectorizer(sublinear_tf=True, **settings)
        vectors = vectorizer.fit_transform(row.text for row in train)
        search = GridSearchCV(LinearSVC(tol=0.01, random_state=0), {"C": [1, 10]}, cv=5)
        search.fit(vectors, [row.label for row in train])
        predicted = search.predict(vectorizer.transform(row.text for row in test))
        tried.append((search.best_score_, name, predicted == [row.label for row in test]))
    return {name: right for _, name, right in sorted(tried, key=lambda found: -found[0])}


def percent(values: np.ndarray) -> str:
    """Their mean and its standard error."""
    return f"{100 * values.mean():.1f} ± {100 * values.std(ddof=1) / np.sqrt(len(values)):.1f}"

"""What the default model is given for some texts. It learned from exactly this, so a change is a new version.

To change it on purpose, raise `ANALYSIS_VERSION`, train the model again, and run this file to write the snapshot.
"""

import json
from pathlib import Path

from konkyo import Explainer
from konkyo.text.dependencies import find_heads
from konkyo.text.facts import FACT_NAMES, Fact
from konkyo.text.sentence import ANALYSIS_VERSION
from konkyo.text.traits import TRAIT_NAMES, Trait

SNAPSHOT = Path(__file__).with_name("analysis.json")
PAIRS = [
    ("借主は、毎月末日までに賃料八万円を支払わなければならない。", "家賃80,000円は翌月5日以降に払ってもよい。"),
    ("当日しか取り消せません。", "前日は取消不可です。"),
    ("公園でボールを蹴るな。", "講演では必ずしも話すとは限らない。"),
    ("重さ：1.2kg／防水：○", "重量 1200グラム以下、防水非対応"),
    ("令和6年度のセ-ルは午後3時から", "2024年のセールは15:00まで"),
    ("Acmeは全額は払いかねます。", "アクメは十日町で9時〜17時に全く払わない。"),
]


def features(explainer):
    def words(sentence):
        heads = find_heads([phrase.traits for phrase in sentence.phrases])
        for phrase, head in zip(sentence.phrases, heads, strict=True):
            for word in phrase.words:
                traits = " ".join(name for name in TRAIT_NAMES if word.traits & getattr(Trait, name))
                yield f"{word.lemma} [{' '.join(phrase.endings)}] >{head} {traits}"

    def facts(pair):
        for x, row in zip(pair.a.words, pair.facts.tolist(), strict=True):
            for y, bits in zip(pair.b.words, row, strict=True):
                if bits & ~(Fact.SAME_CASE | Fact.OTHER_POLARITY):
                    yield f"{x.lemma} {y.lemma}: {' '.join(name for name in FACT_NAMES if bits & getattr(Fact, name))}"

    pairs = [explainer.model.pair(a, b) for a, b in PAIRS]
    described = [{"a": list(words(p.a)), "b": list(words(p.b)), "facts": list(facts(p))} for p in pairs]
    return {"version": ANALYSIS_VERSION, "pairs": described}


def test_the_analysis_is_the_one_that_the_default_model_learned_from(shipped):
    assert shipped.model.bundle.settings["analysis"] == ANALYSIS_VERSION
    assert features(shipped) == json.loads(SNAPSHOT.read_bytes())


if __name__ == "__main__":
    SNAPSHOT.write_text(json.dumps(features(Explainer()), ensure_ascii=False, indent=1) + "\n", encoding="utf-8")

"""Places a bi-encoder's boundary, since each model's cosines have a range of their own."""

from typing import Any

# A sentence, a paraphrase of it, and another statement on its topic.
TRIPLES = (
    ("子どもが砂場で遊んでいます。", "砂場で幼い子が遊んでいるところです。", "子どもが教室で絵を描いています。"),
    ("駅までは歩いて10分です。", "駅へは徒歩10分で着きます。", "駅の前には大きな駐車場があります。"),
    ("パスワードを忘れました。", "パスワードが思い出せません。", "メールアドレスを変更したいです。"),
    ("この鞄は軽くて丈夫です。", "軽量で頑丈なバッグです。", "この鞄は三つの色から選べます。"),
    ("明日は雨が降るでしょう。", "あすの天気は雨の見込みです。", "昨日は一日中風が強かった。"),
    ("会議は来週に延期されました。", "打ち合わせは来週へ先送りになった。", "会議の資料を印刷しておきます。"),
    ("男性が海辺で釣りをしています。", "海岸で男の人が魚を釣っています。", "男性が海辺で犬と走っています。"),
    ("送料はかかりません。", "配送は無料です。", "商品は三日以内に届きます。"),
)


def find_boundary(model: Any) -> float:
    """Halfway between the model's mean cosine for paraphrases and for sentences that share only a topic."""
    first, same, other = (
        model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False)
        for texts in zip(*TRIPLES, strict=True)
    )
    return round(float((first * (same + other)).sum(axis=1).mean() / 2), 3)

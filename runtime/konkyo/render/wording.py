"""Every word of the reports and of the kiosk page, in English and Japanese, and the tone of evidence."""

from typing import Literal, get_args

from konkyo.errors import InputError

Language = Literal["en", "ja"]
Tone = Literal["for", "against", "slight"]

_SLIGHT_EFFECT = 0.05
_FIRM_EFFECT = 0.5

_WORDS = {
    # Verdicts and evidence
    "explanation": ("Do these texts mean the same?", "二つの文は同じ意味か"),
    "same": ("The same", "同じ意味"),
    "a_says_more": ("A says more", "Aのほうが詳しい"),
    "b_says_more": ("B says more", "Bのほうが詳しい"),
    "conflict": ("They conflict", "食い違い"),
    "different": ("Different", "別の内容"),
    "similar": ("Similar", "類似"),
    "dissimilar": ("Dissimilar", "非類似"),
    "uncertain": ("uncertain", "判定は不確か"),
    "probability": ("Closeness", "意味の近さ"),
    "evidence": ("Evidence", "根拠"),
    "relation": ("Relation", "関係"),
    "effect": ("Effect", "影響"),
    "masked": ("P masked", "隠した場合"),
    "flips": ("flips", "逆転"),
    "flipping": ("Masking these flips the verdict:", "次の語句を隠すと判定が逆転します："),
    "no_flip": ("No mask was found that flips the verdict.", "隠すと判定が逆転する語句は見つかりませんでした。"),
    "for": ("speaks for similar", "同じとみる根拠"),
    "against": ("differs, or speaks against", "違うとみる根拠"),
    "slight": ("little effect", "影響は小さい"),
    "number": ("number", "数値"),
    "negation": ("negation", "否定"),
    "term": ("term", "語句"),
    "role": ("role", "役割"),
    "model": ("Model", "モデル"),
    "method": ("Method", "手法"),
    "threshold": ("Threshold", "しきい値"),
    # Classifications
    "classification": ("A text's label, and the words that decide it", "文章の分類とその根拠"),
    "more_labels": ("Other labels", "その他のラベル"),
    "windows": ("Read in {:,} windows, whose scores are averaged.", "{:,}区間に分けて読み、スコアを平均しました。"),
    "evidence_for": ("Evidence for {}", "「{}」の根拠"),
    "words": ("Words", "語句"),
    "score": ("Score", "スコア"),
    "score_shapley": (
        "A score is the word's estimated share of the label's log-odds.",
        "スコアは、ラベルの対数オッズに対する、その語の寄与の推定値です。",
    ),
    "score_occlusion": (
        "A score is the fall in the label's log-odds when the phrase is masked.",
        "スコアは、その語句を隠したときにラベルの対数オッズが下がる量です。",
    ),
    "score_lime": (
        "A score is LIME's weight of the word in the label's log-odds.",
        "スコアは、ラベルの対数オッズに対する、その語の LIME の重みです。",
    ),
    "score_attention": (
        "A score is the attention that the word gets, whatever the label.",
        "スコアは、その語が受ける attention です。ラベルには依存しません。",
    ),
    "score_wd": (
        "A score is the label's logit when the word alone is the input.",
        "スコアは、その語だけを入力したときのラベルのロジットです。",
    ),
    "score_attention-wd": (
        "A score is the word's attention, with the sign of the label's logit for that word alone.",
        "スコアは、その語が受ける attention に、その語だけを入力したときのロジットの符号を付けた値です。",
    ),
    "score_proposed": (
        "A score is attention, for the tenth of the words that alone speak most for the label.",
        "スコアは、単独でラベルを最も強く示す上位1割の語が受ける attention です。",
    ),
    # Audits of classifiers, and of two models
    "audit_classifier_audit": ("Wrong labels and their causes", "誤分類とその原因"),
    "audit_wrong": ("{:,} of {:,} labels wrong", "{1:,}件中{0:,}件が誤分類"),
    "audit_refused": ("{} was refused: {}", "{} は処理できませんでした：{}"),
    "audit_confusions": ("The most frequent confusions", "多い誤分類"),
    "audit_more_confusions": ("Other confusions", "その他の誤分類"),
    "audit_expected": ("Labelled", "正解"),
    "audit_predicted": ("Classified as", "分類結果"),
    "audit_texts": ("Texts", "件数"),
    "audit_places": ("Places", "場所"),
    "audit_alone": ("Masking this puts it right:", "次の語句を隠すと正しく分類されます："),
    "audit_together": ("Masking these together puts it right:", "次の語句をまとめて隠すと正しく分類されます："),
    "audit_strongest": (
        "No mask was found that puts it right. Its strongest support:",
        "隠すと正しく分類される語句は見つかりませんでした。最も強い根拠：",
    ),
    "audit_change": ("P({}) goes from {:.1%} to {:.1%}.", "隠すと「{}」の確率は {:.1%} から {:.1%} になります。"),
    "audit_no_cause": ("No word speaks for this label.", "このラベルの根拠になる語句はありません。"),
    "audit_disagreement": ("What only one of two models gets right", "二つのモデルの片方だけが正解した例"),
    "audit_model": ("Model {}, {}", "モデル{}：{}"),
    "audit_score": ("{:,} of {:,} right", "{1:,}件中{0:,}件正解"),
    "audit_both_right": ("Both right", "両方正解"),
    "audit_only_right": ("Only model {} right", "モデル{}だけ正解"),
    "audit_both_wrong": ("Both wrong", "両方不正解"),
    "audit_p_value": ("McNemar's p", "McNemar 検定の p 値"),
    "audit_unexplained": (
        "{} is counted, but could not be explained: {}",
        "{} は件数に含みますが、説明できませんでした：{}",
    ),
    "audit_is_right": ("right", "正解"),
    "audit_is_wrong": ("wrong", "不正解"),
    # Knowledge graphs
    "knowledge": ("Linked entities", "リンクされたエンティティ"),
    "entity": ("Entity", "エンティティ"),
    "description": ("Description", "説明"),
    "entity_effect": (
        "An effect is the fall in log-odds when the model gets the words without their entity.",
        "影響は、語句を残してエンティティだけを除いたときに対数オッズが下がる量です。",
    ),
    "more_entities": ("Other entities", "その他のエンティティ"),
    "no_entities": ("No words were linked to the knowledge graph.", "知識グラフにリンクされた語句はありません。"),
    # Comparisons
    "comparison": ("What two documents share, and where they differ", "二つの文書の共通点と相違点"),
    "differs": ("Differs", "違う"),
    "common": ("In common", "共通"),
    "every_row": ("All", "すべて"),
    "only_a": ("Only in A", "Aのみ"),
    "only_b": ("Only in B", "Bのみ"),
    "reworded": ("Same meaning", "同じ意味"),
    "identical": ("Same words", "同じ文言"),
    "changed_by_place": ("Same words, other context", "同じ文言で前提が違う"),
    "side_a": ("A", "A"),
    "side_b": ("B", "B"),
    "no_a": ("(not stated)", "（記載なし）"),
    "no_b": ("(not stated)", "（記載なし）"),
    "place": ("Place", "箇所"),
    "page": ("(p. {})", "（{}頁）"),
    "kind": ("Verdict", "区分"),
    "whole_table": ("Comparison", "比較表"),
    "table_legend": (
        "All wording that differs is underlined. Red marks where the meaning does.",
        "下線は文言の違う部分、赤字は意味の違いに関わる部分です。",
    ),
    "evidence_left_out": (
        "The model's evidence is given for the first {:,} rows that have any. JSON output has all of it.",
        "根拠は最初の{:,}行にだけ付けています。すべての根拠は JSON 出力にあります。",
    ),
    # Revisions: a key that starts with revised_ takes the place of the one without
    "revised_comparison": ("What changed between two versions", "新旧対照表"),
    "revised_side_a": ("Old", "旧"),
    "revised_side_b": ("New", "新"),
    "revised_no_a": ("(added)", "（新設）"),
    "revised_no_b": ("(deleted)", "（削除）"),
    "revised_only_a": ("Deleted", "削除"),
    "revised_only_b": ("Added", "新設"),
    "revised_differs": ("Meaning changed", "意味の変更"),
    "revised_a_says_more": ("Changed: says less", "変更（記載の削除）"),
    "revised_b_says_more": ("Changed: says more", "変更（記載の追加）"),
    "revised_conflict": ("Changed: conflicts", "変更（旧と相反）"),
    "revised_different": ("Changed", "変更"),
    "revised_changed_by_place": ("Changed by its context", "変更（前提の変更）"),
    "revised_reworded": ("Reworded", "表現のみ変更"),
    "revised_identical": ("Unchanged", "変更なし"),
    "revised_whole_table": ("Old and new", "新旧対照表"),
    "revised_table_legend": (
        "Every edit is underlined: in red where the meaning changes, and in blue where it stays.",
        "下線部分は変更箇所です。赤字は意味が変わるもの、青字は表現や番号だけのものです。",
    ),
    "changes_of_meaning": ("Changes of meaning", "意味が変わる箇所"),
    "renumbered": ("Renumbered", "番号のみ変更"),
    "same_words": ("Same words", "同じ文言"),
    "moved": ("{}, moved", "{}・移動"),
    "relocated": ("Renumbered or moved", "番号・位置のみ変更"),
    "run_of": ("{} ({:,} rows)", "{}（{:,}件）"),
    "omitted": ("(omitted)", "（略）"),
    "to": (" to ", "〜"),
    # Several documents
    "many": ("{} documents, subject by subject", "比較表（{}件）"),
    "document": ("Document {}", "文書{}"),
    "subject": ("Subject", "項目"),
    "many_differs": ("Differs", "違いあり"),
    "many_partial": ("Only in some", "一部のみ記載"),
    "many_common": ("All the same", "すべて同じ"),
    "many_legend": (
        "In a row, cells with one mark, such as [=1], mean the same. Red marks the phrases that differ.",
        "同じ行で [=1] などの印が同じ欄は、同じ意味です。赤字は違いのある語句です。",
    ),
    # Claims
    "check": ("Does the source say so?", "原文との照合"),
    "claims": ("Claim", "記述"),
    "source": ("Source", "原文"),
    "source_place": ("Place in the source", "原文の箇所"),
    "claim_verdict": ("Verdict", "判定"),
    "supported": ("Supported", "裏付けあり"),
    "contradicted": ("Contradicted", "原文と矛盾"),
    "not_stated": ("Not stated", "記載なし"),
    "with_reason": ("{} ({})", "{}（{}）"),
    "addition": ("adds to it", "付け足し"),
    "condition": ("drops a condition", "条件の脱落"),
    "no_source": ("(nothing on this)", "（該当する文なし）"),
    "check_legend": (
        "Blue marks what a claim rests on. Red marks what conflicts, what the source lacks, or a dropped condition.",
        "青字は裏付けになる語句です。赤字は、食い違う語句、原文にない語句、抜け落ちた条件です。",
    ),
    # Audits
    "audit": ("Wrong verdicts and their causes", "誤判定とその原因"),
    "wrong": ("{wrong:,} of {pairs:,} verdicts wrong", "{pairs:,}件中{wrong:,}件が誤判定"),
    "left_out": ("Left out for a rating outside the bands: {:,}", "評定が範囲外のため除外：{:,}件"),
    "refused": ("Row {} was refused: {}", "{}行目は処理できませんでした：{}"),
    "misleading": ("The phrases that mislead most often", "誤判定を招きやすい語句"),
    "more_phrases": ("Other phrases", "その他の語句"),
    "phrase": ("Phrase", "語句"),
    "towards": ("Towards", "招いた判定"),
    "misled": ("Misled", "誤判定"),
    "seen": ("Seen in", "出現"),
    "rows": ("Rows", "行"),
    "row": ("Row {}", "{}行目"),
    "mistakes": ("Mistakes, the most confident first", "誤判定（確信の強い順）"),
    "labelled": ("labelled", "正解は"),
    "alone": ("Each mask marked “flips” puts it right.", "「逆転」の箇所は、どれを隠しても正しい判定になります。"),
    "together": ("Masking these together puts it right.", "これらをまとめて隠すと正しい判定になります。"),
    "strongest": (
        "No mask was found that puts it right. This is its strongest support.",
        "隠すと正しい判定になる語句は見つかりませんでした。最も強い根拠を示します。",
    ),
    "no_cause": ("No phrase speaks for this verdict.", "この判定の根拠になる語句はありません。"),
    "side_masked": ("{} masked", "{}を隠す"),
    # The kiosk: a key that starts with kiosk_ takes the place of the one without, and the page fills in a {limit}
    "kiosk": ("What is the difference?", "違いをくらべる"),
    "other_language": ("日本語", "English"),
    "by_items": ("Products", "商品をくらべる"),
    "by_texts": ("Your own texts", "文章をくらべる"),
    "pick": ("Choose 2 to {picks} products", "くらべたい商品を2〜{picks}つ選んでください"),
    "find_item": ("Search", "さがす"),
    "no_items": ("No product has these words.", "当てはまる商品はありません。"),
    "text_a": ("Text A", "文章A"),
    "text_b": ("Text B", "文章B"),
    "placeholder": ("Type or paste Japanese text", "文章を入力するか、貼り付けてください"),
    "placeholder_or_file": (
        "Type or paste Japanese text, or drop a Word, PDF or text file here",
        "文章を入力するか、貼り付けてください。Word・PDF・テキストのファイルも置けます",
    ),
    "choose_file": ("Choose a file", "ファイルを選ぶ"),
    "remove_file": ("Remove", "外す"),
    "compare": ("Compare", "くらべる"),
    "clear": ("Clear", "消去"),
    "back": ("Back", "もどる"),
    "save": ("Save the report", "結果を保存"),
    "differences": ("Differences:", "違うところ"),
    "no_differences": ("No difference was found", "違いは見つかりませんでした"),
    "no_sure_differences": ("No sure difference was found", "はっきりした違いは見つかりませんでした"),
    "alike": ("The same:", "同じところ"),
    "is_conflict": ("Conflict", "食い違い"),
    "is_different": ("Different", "違う"),
    "is_more": ("More detail", "より詳しい"),
    "is_only": ("Only here", "こちらだけ"),
    "is_partial": ("Only some", "一部だけ"),
    "is_unsure": ("Perhaps the same", "たぶん同じ"),
    "is_same": ("Same", "同じ"),
    "fuller": ("This one says more", "こちらが詳しい"),
    "kiosk_a_says_more": ("More detail", "より詳しい"),
    "kiosk_b_says_more": ("More detail", "より詳しい"),
    "kiosk_different": ("Different", "違う"),
    "kiosk_only_a": ("On one side", "片方だけ"),
    "kiosk_only_b": ("On one side", "片方だけ"),
    "kiosk_evidence": ("Why", "根拠"),
    "hint": (
        "Tap a phrase to mask it with its partner, and see the verdict without them.",
        "語句をタップして隠すと、それがない場合の判定を試せます。",
    ),
    "trying": ("Masked", "お試し中"),
    "restore": ("Unmask", "元に戻す"),
    "privacy": (
        "Your text is not stored. The screen clears itself when it is left alone.",
        "入力した文章は保存されません。操作がないと、画面は自動で消去されます。",
    ),
    "clearing": (
        "The screen will clear soon. Touch it to go on.",
        "まもなく消去します。続けるには画面に触れてください。",
    ),
    "working": ("Comparing…", "くらべています…"),
    "reading": ("Reading the file…", "ファイルを読んでいます…"),
    "saving": ("Making the report…", "保存の準備をしています…"),
    "too_few": ("Choose at least two products.", "商品を2つ以上選んでください。"),
    "too_many": (
        "Up to {picks} can be compared. Take one out first.",
        "選べるのは{picks}つまでです。どれかを外してください。",
    ),
    "item_gone": (
        "A product is no longer listed. Choose another.",
        "一覧からなくなった商品があります。選び直してください。",
    ),
    "empty": ("Enter both texts.", "両方の文章を入力してください。"),
    "too_long": (
        "A text is too long. Each may have {characters} characters.",
        "文章が長すぎます。それぞれ{characters}文字までです。",
    ),
    "too_large": (
        "The file is too large. The limit is {megabytes} MB.",
        "ファイルが大きすぎます。{megabytes} MBまでです。",
    ),
    "unreadable": (
        "This file cannot be read. Choose a Word (.docx), PDF or text file that is no scan and has no password.",
        "このファイルは読めません。Word（.docx）、PDF、テキストに対応しています。画像やパスワード付きのものは読めません。",
    ),
    "no_pdf": (
        "PDF cannot be read here. Paste its text instead.",
        "ここではPDFを読めません。文章を貼り付けてください。",
    ),
    "no_answer": (
        "No answer came. Try again, or ask the staff.",
        "応答がありません。もう一度試すか、係員にお知らせください。",
    ),
    "unusable": ("These texts cannot be compared. Check them.", "この文章はくらべられません。内容を確かめてください。"),
    "busy": ("Busy just now. Try again in a moment.", "混み合っています。少し待ってからお試しください。"),
    "classify": ("Classify", "分類する"),
    "text_to_classify": ("Text", "文章"),
    "classifying": ("Classifying…", "分類しています…"),
    "no_text": ("Enter a text.", "文章を入力してください。"),
    "unusable_text": (
        "This text cannot be classified. It may have {characters} characters.",
        "この文章は分類できません。入力できるのは{characters}文字までです。",
    ),
    "failed": (
        "That did not work. Try again, or ask the staff.",
        "処理できませんでした。もう一度試すか、係員にお知らせください。",
    ),
}


def wording(language: Language, variant: str = "") -> dict[str, str]:
    """The keys that start with the prefix `variant` take the place of those without it."""
    if language not in get_args(Language):
        raise InputError(f"unknown language {language!r}: choose {' or '.join(get_args(Language))}")
    words = {key: japanese if language == "ja" else english for key, (english, japanese) in _WORDS.items()}
    return words | {key.removeprefix(variant): words[key] for key in words if key.startswith(variant)}


def tone(relation: str, effect: float) -> Tone:
    """The colour of evidence. Orange reads as "this differs", so what is common gets it only for a firm effect."""
    against = -_FIRM_EFFECT if relation == "common" else -_SLIGHT_EFFECT
    if relation == "differs" or effect <= against:
        return "against"
    return "for" if effect >= _SLIGHT_EFFECT else "slight"

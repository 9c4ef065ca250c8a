"""Generates families about values: spec lines and sentences that give one to three attributes."""

import random
import string
from collections.abc import Callable
from decimal import Decimal

from konkyo_export.default.families import Family, slot

Spellings = list[str]
Values = Callable[[random.Random], tuple[Spellings, Spellings]]

_WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
_BOUNDS = [["{}以下", "{}まで", "最大{}", "{}以内"], ["{}以上", "{}から", "最低{}"], ["{}未満"], ["{}超"]]
_FRAMES = ["{}：{}", "{} {}", "{}は{}", "{}は{}", "{}が{}", "【{}】{}", "{}\t{}", "{1}の{0}"]
_ENDINGS = ["", "です。", "です。", "となります。", "となっております。", "。", "である。"]
_SYMBOLS = "★☆◆◇■□▲▼●♪♥♠☀☂☃→←↑↓αβγδΩ🍎🍊🐶🐱🚗🚲😀😢👍👎🔴🔵"


def _kanji(number: int) -> str:
    if not 0 < number < 10_000:
        return f"{number // 10_000}万" if number and number % 10_000 == 0 else str(number)
    digits = zip(f"{number:04}", ("千", "百", "十", ""), strict=True)
    return "".join(("" if d == "1" and p else "〇一二三四五六七八九"[int(d)]) + p for d, p in digits if d != "0")


def _measure(units: str, top: int, step: int = 1) -> Values:
    """Amounts up to `top` steps, in any of the units; "kg=1000" is a unit of that size."""

    def spell(amount: int, rng: random.Random) -> Spellings:
        spellings = []
        for name, _, size in (unit.partition("=") for unit in units.split()):
            value = Decimal(amount) / Decimal(size or 1)
            if value == round(value, 2):
                spellings += [f"{value.normalize():f}{name}", f"{value.normalize():,f}{name}"]
                spellings += [_kanji(int(value)) + name] if value == int(value) and not name.isascii() else []
        return ["約" + s if rng.random() < 0.08 else s for s in spellings]

    def values(rng: random.Random) -> tuple[Spellings, Spellings]:
        x, y = (step * n for n in rng.sample(range(1, top + 1), 2))
        if rng.random() < 0.2:
            first, second = rng.sample(_BOUNDS, 2)
            second, y = (first, y) if rng.random() < 0.3 else (second, x)
            return [rng.choice(first).format(s) for s in spell(x, rng)], [
                rng.choice(second).format(s) for s in spell(y, rng)
            ]
        return spell(x, rng), spell(y, rng)

    return values


def _dates(rng: random.Random) -> tuple[Spellings, Spellings]:
    date = [rng.randint(2020, 2030), rng.randint(1, 11), rng.randint(1, 27)]
    whole = rng.random() < 0.6
    other = date.copy()
    other[rng.randrange(0 if whole else 1, 3)] += 1

    def spell(y: int, m: int, d: int) -> Spellings:
        if whole:
            return [f"{y}年{m}月{d}日", f"令和{y - 2018}年{m}月{d}日", f"{y}/{m}/{d}", f"{y}-{m:02}-{d:02}"]
        return [f"{m}月{d}日", f"{_kanji(m)}月{_kanji(d)}日"] + [f"{m}/{d}"] * (d > 4)

    return spell(*date), spell(*other)


def _times(rng: random.Random) -> tuple[Spellings, Spellings]:
    def spell(minutes: int) -> Spellings:
        h, m = divmod(minutes % 1440, 60)
        half = f"{'午後' if h >= 12 else '午前'}{h % 12}時"
        return [f"{h}:{m:02}", half + (f"{m}分" if m else ""), half + "半" * (m > 0), f"{h}時" + f"{m}分" * (m > 0)]

    time = 30 * rng.randint(12, 44)
    return spell(time), spell(time + rng.choice([30, 60, -60, 120, 720]))


def _ranges(units: str, top: int) -> Values:
    def values(rng: random.Random) -> tuple[Spellings, Spellings]:
        unit = rng.choice(units.split())
        low, middle, high = (f"{number}{unit}" for number in sorted(rng.sample(range(1, top + 1), 3)))
        ranges = rng.sample([(low, middle), (low, high), (middle, high)], 2)
        x, y = ([frame.format(*ends) for frame in ("{}〜{}", "{}～{}", "{}から{}まで", "{}から{}")] for ends in ranges)
        return x, y

    return values


def _temperatures(rng: random.Random) -> tuple[Spellings, Spellings]:
    n = rng.randint(1, 40)
    m = rng.choice([n, n, n + 5])
    values = [[f"-{n}℃", f"マイナス{n}度", f"氷点下{n}度"], [f"{m}℃", f"{m}度", f"+{m}℃"]]
    rng.shuffle(values)
    return values[0], values[1]


def _codes(rng: random.Random) -> tuple[Spellings, Spellings]:
    letters, number = "".join(rng.choices(string.ascii_uppercase, k=rng.randint(1, 3))), rng.randint(1, 9000)
    x, y = (f"{letters}-{n}{letters[0] * (number % 2)}" for n in (number, number + rng.choice([1, 10, 100])))
    return [x, x.replace("-", "")], [y, y.replace("-", "")]


def _either(*groups: str) -> Values:
    def values(rng: random.Random) -> tuple[Spellings, Spellings]:
        x, y = rng.sample(groups, 2)
        return x.split(), y.split()

    return values


def _same_figure(rng: random.Random) -> tuple[Spellings, Spellings]:
    """One figure with two units."""
    units = rng.choice(["MB Mb GB TB", "Mbps Gbps MB/s", "g kg mg L mL", "mm cm m km", "W V A Wh mAh", "円 ドル % 点"])
    figure = rng.randint(1, 500)
    x, y = rng.sample(units.split(), 2)
    return [f"{figure}{x}"], [f"{figure}{y}"]


def _signs(rng: random.Random) -> tuple[Spellings, Spellings]:
    """Symbols, and kanji so rare that the vocabulary lacks them."""
    rare = [chr(n) for n in rng.sample(range(*rng.choice([(0x3400, 0x4DB5), (0x20000, 0x2A6D6), (0x9A00, 0x9FA0)])), 2)]
    x, y = rng.sample(_SYMBOLS, 2) if rng.random() < 0.5 else rare
    tail = rng.choice(["", "", "田", "川", "印"])
    return [x + tail], [y + tail]


# Attributes that take the same sort of value. "=" joins names of one attribute.
_ATTRIBUTES: list[tuple[str, Values]] = [
    ("重さ=重量=質量 耐荷重 内容量 積載量 体重", _measure("g グラム kg=1000 キログラム=1000", 60, 50)),
    ("幅=横幅 高さ 奥行き=奥行 厚さ=厚み 長さ=全長 直径=径 深さ", _measure("mm cm=10 センチ=10 m=1000", 200, 10)),
    ("容量=容積 水量 排気量 タンク容量", _measure("mL ml cc L=1000 リットル=1000", 40, 100)),
    ("充電時間 再生時間 所要時間 待ち時間 駆動時間=稼働時間 休憩時間", _measure("分 分間 時間=60", 30, 30)),
    ("保証期間 契約期間 有効期間 保存期間=保管期間", _measure("か月 ヶ月 年=12 年間=12", 10, 6)),
    ("価格=値段 送料=配送料 手数料 年会費 入場料=入場料金 大人料金 子ども料金", _measure("円 万円=10000", 120, 250)),
    ("定員 参加者=参加人数 大人 子ども=小人 従業員数=社員数", _measure("人 名", 60)),
    ("数量=個数 在庫=在庫数 入数 ポート数", _measure("個", 30)),
    ("対象年齢 年齢 加入年齢", _measure("歳 才", 75)),
    ("割引率 税率 金利=利率 還元率 綿 ポリエステル 湿度", _measure("% パーセント 割=10", 20, 5)),
    ("メモリ ストレージ データ容量 通信量", _measure("GB ギガバイト TB=1000", 20, 100)),
    ("消費電力 出力 入力 待機電力", _measure("W ワット kW=1000", 30, 50)),
    ("締切=締め切り=期限 発売日 開催日=実施日 開始日 終了日 支払日", _dates),
    ("開店=オープン 閉店 受付開始 受付終了 出発 到着 チェックイン チェックアウト", _times),
    ("営業時間 受付時間 勤務時間=就業時間 利用時間", _ranges("時", 23)),
    ("対象 目安 範囲 期間", _ranges("歳 人 日 月 万円 cm", 12)),
    ("保存温度=保管温度 最低気温 最高気温 動作温度", _temperatures),
    ("型番=品番 対応機種 後継機 交換部品", _codes),
    ("速度 容量 上限 規格 目安", _same_figure),
    ("記号=マーク 表示 名前=氏名 評価", _signs),
    (
        "色=カラー 本体 ふた 内側 外側 文字 背景",
        _either("黒 ブラック 黒色", "白 ホワイト 白色", "赤 レッド", "青 ブルー", "緑 グリーン"),
    ),
    (
        "防水 録音 急速充電 食洗機 電子レンジ Bluetooth 電子マネー 海外使用",
        _either("○ 〇 対応 可 ◯", "× ✕ 非対応 不可"),
    ),
    ("駐車場 朝食 在庫 Wi-Fi 保証 タイマー 喫煙室 エレベーター", _either("○ あり 有 有り", "× なし 無 無し")),
]


def spec_family(rng: random.Random) -> Family:
    """Two wordings in which a value changes, two values change places, or a value goes to another attribute."""
    names, values = rng.choice(_ATTRIBUTES)
    first, second = (name.split("=") for name in rng.sample(names.split(), 2))
    x, y = values(rng)
    kind = rng.choices(["value", "swap", "attribute"], [5, 4, 1])[0]
    extra_names, extra_values = rng.choice([row for row in _ATTRIBUTES if row[0] != names])
    extra = rng.choice(extra_names.split()).split("="), extra_values(rng)[0]
    has_extra = rng.random() < 0.35 and not set(extra[0]) & {*first, *second}

    def wording() -> str:
        p, q = rng.choice(x), rng.choice(y)
        if rng.random() < 0.15:
            p, q = p.translate(_WIDE), q.translate(_WIDE)
        items = [(slot(1, rng.choice(first), rng.choice(second)), p)] if kind == "attribute" else []
        items += [] if kind == "attribute" else [(rng.choice(first), slot(1, p, q))]
        items += [(rng.choice(second), slot(1, q, p))] if kind == "swap" else []
        items += [(rng.choice(extra[0]), rng.choice(extra[1]))] if has_extra else []
        rng.shuffle(items)
        frame = rng.choice(_FRAMES + ["{}{}"] * (p[0].isdigit() and not has_extra))
        prose = frame[2] in "はが}"
        joint = rng.choice(["、", "、", "で、", "です。"] if prose else ["、", " ", "　", " / ", "\n"])
        return joint.join(frame.format(*item) for item in items) + (rng.choice(_ENDINGS) if prose else "")

    return wording(), wording()

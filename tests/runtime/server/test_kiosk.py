"""The kiosk page, in real Chromium with a touch screen."""

import pytest

from konkyo import read_document
from konkyo.core.spans import Span
from konkyo.documents.result import Comparison, Row
from konkyo.server.settings import CatalogItem

expect = pytest.importorskip("playwright.sync_api").expect

A, B = "赤い車が走る。", "青い車が走る。"
MARKUP = "'\"></textarea></style><img src=x onerror=alert(1)><script>alert(2)</script>&amp;{{7*7}}を書く。"
LANDSCAPE, PORTRAIT, PHONE = (1920, 1080), (1080, 1920), (360, 740)
SHOP = [
    CatalogItem("ケトル甲", "本体は赤い色です。\n保証は1年です。\nふたを外して洗えます。"),
    CatalogItem("ケトル乙", "本体は青い色です。\n保証は1年です。"),
    *(CatalogItem(f"加湿器{number}", f"容量は{number}Lです。\n保証は1年です。") for number in range(1, 11)),
]
NOTICE = [
    "開館は午前9時です。",
    "休館日は毎週月曜日です。",
    "入口の看板は赤い色です。",
    "貸出期間は2週間です。",
    "館内での飲食はできません。",
    "駐車場は無料で利用できます。",
    "返却はポストでも受け付けます。",
    "本は一人10冊まで借りられます。",
]
SIZES = """() => {
    const seen = (selector) => [...document.querySelectorAll(selector)].filter((node) => node.checkVisibility());
    const worded = seen("main *").filter((node) => [...node.childNodes].some((child) => child.data?.trim()));
    const boxes = seen("button, summary, input, [role=button]").map((node) => node.getBoundingClientRect());
    return {
        type: Math.min(...worded.map((node) => parseFloat(getComputedStyle(node).fontSize))),
        target: Math.min(...boxes.flatMap((box) => [box.width, box.height])),
        width: document.documentElement.scrollWidth,
    };
}"""
DROP = """(target, text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "落とした.txt"));
    return target.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


@pytest.fixture
def shop(visit, serve, toy):
    return visit(serve(toy, catalog=SHOP).base_url, LANDSCAPE)


def compare(page, a, b):
    page.fill("#a", a)
    page.fill("#b", b)
    page.tap("#compare")


def pick(page, *names):
    for name in names:
        page.locator(".k-tile", has=page.get_by_text(name, exact=True)).tap()


def compare_kettles(page):
    pick(page, "ケトル甲", "ケトル乙")
    page.tap("#compare")
    expect(page.locator("#headline")).to_have_text("違うところ 2")


def mask_the_colours(page):
    page.tap(".k-reasons summary")
    page.get_by_role("button", name="赤い").tap()
    expect(page.locator(".k-percent")).to_have_text("88.1%")


def choose(page, side, name, data):
    with page.expect_file_chooser() as chooser:
        page.tap(f".k-field:has(#{side}) .k-choose")
    chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": data})


def test_the_result_opens_with_what_differs_and_a_count_shows_its_rows(shop):
    compare_kettles(shop)
    badges = shop.locator(".k-badge:visible")
    expect(shop.locator(".k-names strong")).to_have_text(["ケトル甲", "ケトル乙"])
    expect(badges).to_have_text(["違う", "こちらだけ"])
    expect(shop.locator("mark")).to_have_text(["赤", "青", "ふたを外して洗えます。"])
    assert "%" not in shop.inner_text("#result")

    shop.get_by_role("radio", name="違う 1").tap()
    expect(badges).to_have_text(["違う"])
    shop.get_by_role("radio", name="すべて").tap()
    shop.get_by_text("同じところ").tap()
    expect(badges).to_have_text(["違う", "こちらだけ", "同じ"])


def test_two_to_four_products_make_a_table(shop):
    pick(shop, "加湿器3")
    shop.tap("#compare")
    expect(shop.get_by_role("alert")).to_have_text("商品を2つ以上選んでください。")
    pick(shop, "加湿器1", "ケトル甲", "加湿器2", "加湿器4")
    expect(shop.get_by_role("alert")).to_contain_text("選べるのは4つまでです。")
    shop.locator(".k-pick", has_text="ケトル甲").tap()
    shop.tap("#compare")
    expect(shop.locator(".k-names strong")).to_have_text(["加湿器3", "加湿器1", "加湿器2"])
    expect(shop.locator(".k-is-different .k-text")).to_have_text([f"容量は{size}Lです。" for size in (3, 1, 2)])


def test_typed_text_outlasts_keys_picks_files_failures_and_back(shop):
    shop.tap("#by-texts")
    shop.fill("#a", A)
    for key in ("Shift+Tab", "ArrowDown", "Shift+Tab", "ArrowDown"):
        shop.keyboard.press(key)
    shop.route("**/page/result", lambda route: route.abort(), times=1)
    pick(shop, "ケトル甲", "ケトル乙")
    shop.tap("#compare")
    expect(shop.get_by_role("alert")).to_contain_text("処理できませんでした")
    shop.tap("#compare")
    expect(shop.locator("#headline")).to_be_focused()
    shop.go_back()

    shop.tap("#by-texts")
    assert not shop.locator("h1").evaluate(DROP, B)  # the browser may not open it
    shop.locator("#a").evaluate(DROP, B)
    expect(shop.locator(".k-file:visible p")).to_have_text(B)
    shop.get_by_role("button", name="外す").tap()
    expect(shop.locator("#a:visible")).to_have_value(A)


def test_an_open_page_outlasts_a_change_of_the_catalog(shop, serve, toy):
    restarted = serve(toy, catalog=[CatalogItem("あ", "猫が走る。"), *SHOP[:-1]])

    def forward(route):
        answer = restarted.post("/page/result", json=route.request.post_data_json)
        route.fulfill(status=answer.status_code, body=answer.text)

    shop.route("**/page/result", forward)
    compare_kettles(shop)
    expect(shop.locator(".k-is-different .k-says")).to_have_text(
        ["ケトル甲 本体は赤い色です。", "ケトル乙 本体は青い色です。"]
    )
    shop.tap("#back")
    pick(shop, "加湿器10")
    shop.tap("#compare")
    expect(shop.get_by_role("alert")).to_contain_text("一覧からなくなった商品があります")


def test_every_edit_of_a_notice_is_on_the_first_screen_and_a_dropped_sentence_stands_out(visit, serve, toy):
    page = visit(serve(toy).base_url, LANDSCAPE)
    old = "\n".join(NOTICE)
    compare(page, old, old.replace("赤い", "青い").replace(NOTICE[5] + "\n", "").replace("10冊", "5冊"))
    rows = page.locator(".k-finding:visible")
    expect(rows).to_have_count(3)
    for row in rows.all():
        expect(row).to_be_in_viewport(ratio=1)
    dropped = page.locator("mark", has_text=NOTICE[5])
    expect(dropped).to_have_css("font-weight", "700")
    expect(dropped).to_have_css("background-color", "rgb(255, 223, 176)")


def test_a_mask_moves_the_verdict_and_leaves_no_label_that_says_otherwise(visit, serve, toy):
    page = visit(serve(toy).base_url)
    compare(page, "𠮷田の" + A, "𠮷田の" + B)
    mask_the_colours(page)
    expect(page.locator(".k-phrase[aria-pressed=true]")).to_have_text(["赤い", "青い"])
    expect(page.locator(".k-gauge .k-level")).to_have_attribute("width", "88.1%")
    expect(page.locator(".k-about > :visible, .k-name")).to_have_text(["お試し中", "同じ意味"])

    restore = page.get_by_role("button", name="元に戻す")
    restore.press("Enter")
    expect(page.locator(".k-percent")).to_have_text("11.9%")
    expect(page.locator(".k-about > :visible, .k-name")).to_have_text(["違う", "違う"])
    expect(restore).to_be_focused()
    page.get_by_role("button", name="青い").press("Enter")
    expect(page.locator(".k-percent")).to_have_text("88.1%")


def test_an_uncertain_row_is_tagged_and_in_view_and_a_common_one_has_no_orange(visit, serve, toy):
    page = visit(serve(toy).base_url)
    compare(page, "赤い車が道を走る。", "車が道を走る。")  # even odds, and 赤い speaks against
    expect(page.locator(".k-about > :visible")).to_have_text(["たぶん同じ", "判定は不確か"])
    expect(page.locator("#headline")).to_have_text("はっきりした違いは見つかりませんでした")
    page.tap(".k-reasons summary")
    expect(page.get_by_role("button", name="赤い")).to_contain_class("k-slight")
    expect(page.locator(".k-phrase.k-against, mark")).to_have_count(0)


def test_the_language_changes_in_place_without_the_server(shop):
    compare_kettles(shop)
    mask_the_colours(shop)
    shop.get_by_role("radio", name="違う 1").tap()
    shop.route("**/*", lambda route: route.abort())
    shop.tap("#language")
    expect(shop.locator("#headline")).to_have_text("Differences: 2")
    expect(shop.locator(".k-verdict")).to_have_text("The same Closeness 88.1%", use_inner_text=True)
    expect(shop.locator(".k-masked")).to_have_text(["赤い", "青い"])
    expect(shop.locator(".k-finding:visible")).to_have_count(1)
    shop.press("#clear", "Enter")
    expect(shop.get_by_role("button", name="消去")).to_be_focused()


def test_the_page_gives_up_on_a_hung_server(visit, serve, toy):
    page = visit(serve(toy).base_url)
    page.route("**/page/result", lambda route: None)
    compare(page, A, B)
    expect(page.get_by_role("status")).to_have_text("くらべています…")
    page.clock.fast_forward(45_000)
    expect(page.get_by_role("alert")).to_contain_text("応答がありません")
    expect(page.locator("#status")).to_be_empty()
    expect(page.locator("#a")).to_have_value(A)


@pytest.mark.parametrize(("size", "smallest_type"), [(PORTRAIT, 22), (PHONE, 13)], ids=["portrait", "phone"])
def test_type_and_targets_suit_the_screen(visit, serve, toy, size, smallest_type):
    page = visit(serve(toy, catalog=SHOP).base_url, size)
    tiles = page.locator(".k-tiles").bounding_box()
    assert tiles["height"] > 0.6 * size[1]
    measured = [page.evaluate(SIZES)]
    compare_kettles(page)
    mask_the_colours(page)
    measured.append(page.evaluate(SIZES))
    for sizes in measured:
        assert sizes["type"] >= smallest_type
        assert sizes["target"] >= 48
        assert sizes["width"] == size[0]


def test_an_input_method_composes_in_the_search_box_and_in_a_text(shop):
    ime = shop.context.new_cdp_session(shop)

    def compose(reading):
        ime.send("Input.imeSetComposition", {"text": reading, "selectionStart": 0, "selectionEnd": len(reading)})

    tiles = shop.locator(".k-tile:visible")
    shop.tap("#search")
    compose("けt")
    expect(shop.locator("#search")).to_have_value("けt")
    expect(tiles).to_have_count(12)
    ime.send("Input.insertText", {"text": "けとる"})
    expect(tiles.locator("strong")).to_have_text(["ケトル甲", "ケトル乙"])
    shop.fill("#search", "加湿器 ２l")
    expect(tiles.locator("strong")).to_have_text(["加湿器2"])
    shop.fill("#search", "猫")
    expect(shop.get_by_text("当てはまる商品はありません。")).to_be_visible()

    shop.tap("#by-texts")
    shop.tap("#a")
    for reading in ("あ", "あか", "あかい"):  # longer in all than the page waits
        shop.clock.run_for(60_000)
        compose(reading)
    ime.send("Input.insertText", {"text": "赤い"})
    expect(shop.locator("#a")).to_have_value("赤い")


def test_files_are_compared_under_their_names_and_the_report_is_saved(visit, serve, toy, tmp_path):
    pytest.importorskip("pdfplumber")
    page = visit(serve(toy).base_url)
    printer = page.context.new_page()
    printer.set_content("<p>Red cars run 10 km.")
    choose(page, "a", "大きい.txt", bytes(5_000_001))
    expect(page.get_by_role("alert")).to_have_text("ファイルが大きすぎます。5 MBまでです。")
    choose(page, "a", "写真.png", b"\x89PNG\0")
    expect(page.get_by_role("alert")).to_contain_text("このファイルは読めません")
    choose(page, "a", "旧.pdf", printer.pdf())
    page.locator("#b").evaluate(DROP, "Red cars run 20 km.")
    expect(page.locator(".k-file:visible")).to_have_count(2)
    page.tap("#compare")
    expect(page.locator(".k-names strong")).to_have_text(["旧.pdf", "落とした.txt"])

    with page.expect_download() as download:
        page.get_by_role("button", name="Word").tap()
    assert download.value.failure() is None
    download.value.save_as(tmp_path / "report.docx")
    saved = read_document(tmp_path / "report.docx").text
    assert all(part in saved for part in ("旧.pdf", "Red cars run 10 km.", "Red cars run 20 km."))


@pytest.mark.parametrize(("scheme", "size"), [("light", LANDSCAPE), ("dark", PHONE)])
def test_axe_finds_nothing(visit, serve, toy, scheme, size):
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    page = visit(serve(toy, catalog=SHOP).base_url, size)
    page.emulate_media(color_scheme=scheme)

    def check():
        results = axe.run(page)
        assert results.violations_count == 0, results.generate_report()

    compare_kettles(page)
    mask_the_colours(page)
    page.get_by_text("同じところ").tap()
    check()
    page.tap("#back")
    check()
    page.tap("#by-texts")
    check()


def test_two_sentences_without_a_common_subject_get_a_verdict(visit, serve, toy):
    def unmatched(a, b, cancel):
        rows = Row(Span.of(a, 0, len(a)), None, "only_a", None), Row(None, Span.of(b, 0, len(b)), "only_b", None)
        return Comparison(a, b, "toy", rows)

    toy.compare = unmatched
    page = visit(serve(toy).base_url)
    compare(page, A, B)
    expect(page.locator(".k-badge")).to_have_text(["違う"])
    mask_the_colours(page)
    page.tap("#back")
    compare(page, "猫が走る。", "猫が走ります。")  # the model's "similar" does not overrule the comparison
    expect(page.locator(".k-badge")).to_have_text(["こちらだけ"] * 2)


def test_markup_in_an_item_stays_text(visit, serve, toy):
    catalog = [CatalogItem("<b>甲</b>", f"{MARKUP}\n{A}"), CatalogItem("乙", f"{B}\n{MARKUP}")]
    page = visit(serve(toy, catalog=catalog).base_url, PHONE)
    expect(page.locator("#search")).to_have_count(0)  # the catalog is short
    pick(page, "<b>甲</b>", "乙")
    page.tap("#compare")
    page.get_by_text("同じところ").tap()
    expect(page.locator(".k-names strong")).to_have_text(["<b>甲</b>", "乙"])
    assert "".join(page.locator(".k-about + .k-says .k-text").all_text_contents()).count(MARKUP) == 1
    assert page.locator("main :is(img, script, b)").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE[0]


def test_the_page_clears_itself_and_keeps_nothing(visit, serve, toy):
    page = visit(serve(toy, idle_seconds=600).base_url)
    page.tap("#language")
    page.fill("#a", A)
    page.locator("#b").evaluate(DROP, B)
    expect(page.locator(".k-file:visible")).to_have_count(1)
    page.tap("#compare")
    expect(page.locator("#headline")).to_be_visible()
    page.clock.fast_forward(590_000)
    expect(page.get_by_role("alert")).to_contain_text("will clear soon")
    page.tap("h1")
    page.clock.fast_forward(300_000)
    expect(page.locator("#headline")).to_be_visible()

    page.clock.run_for(300_000)
    expect(page.locator("h1")).to_have_text("違いをくらべる")
    page.press("#a", "Control+z")
    assert [page.input_value("#a"), page.input_value("#b")] == ["", ""]
    assert "車" not in page.content()
    kept = page.evaluate(
        "[localStorage.length, sessionStorage.length, document.cookie, location.search, history.state]"
    )
    assert kept == [0, 0, "", "", {}]

    compare(page, A, B)
    expect(page.locator("#headline")).to_be_visible()
    page.goto(page.url + "health")
    page.go_back()
    expect(page.locator("#a")).to_have_value("")


def test_the_page_says_why_it_refuses(visit, serve, toy, monkeypatch):
    page = visit(serve(toy).base_url)
    compare(page, A, " ")
    expect(page.get_by_role("alert")).to_have_text("両方の文章を入力してください。")
    compare(page, A, "あ" * 20_001)
    expect(page.get_by_role("alert")).to_have_text("文章が長すぎます。それぞれ20,000文字までです。")
    compare(page, A, B)
    page.tap(".k-reasons summary")
    monkeypatch.setattr("konkyo.server.settings.MAX_JOBS", 0)
    page.get_by_role("button", name="赤い").tap()
    expect(page.get_by_role("alert")).to_contain_text("混み合っています")
    expect(page.locator(".k-masked")).to_have_count(0)

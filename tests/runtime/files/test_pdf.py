import sys
import textwrap
import zlib

import pytest

from konkyo import InputError, KonkyoError, read_document
from konkyo.files.documents import with_links

SENTENCE = (
    "区分所有者は、その専有部分について修繕を行おうとするときは、"
    "あらかじめ理事長にその旨を申請し、書面による承認を受けなければならない。"
)
SCAN = "q 400 0 0 600 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID {}> EI Q "


def font(encoding):
    return (
        f"<</Type/Font/Subtype/Type0/BaseFont/Ryumin-Light/Encoding/{encoding}/DescendantFonts[<</Type/Font"
        "/Subtype/CIDFontType0/BaseFont/Ryumin-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(Japan1)/Supplement 2>>"
        "/FontDescriptor<</Type/FontDescriptor/FontName/Ryumin-Light/Flags 4/Descent -120/FontBBox[0 0 1000 1000]>>"
        ">>]>>"
    )


def pdf(pages, entries="", trailer="", filters=""):
    """Pages of 400 by 600 points, with fonts that need no embedding."""
    fonts = f"/H{font('UniJIS-UCS2-H')}/V{font('UniJIS-UCS2-V')}/L<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"
    fonts += "/X" + font("Identity-H").replace("Japan1", "Identity")
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    for content in pages:
        page = f"/Parent 2 0 R/MediaBox[0 0 400 600]/Resources<</Font<<{fonts}>>>>/Contents {len(objects) + 2} 0 R"
        objects += [
            f"<</Type/Page{page}{entries}>>",
            f"<</Length {len(content)}{filters}>>\nstream\n{content}\nendstream",
        ]
    body = "%PDF-1.4\n"
    table = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    return f"{body}{table}trailer\n<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(body)}\n%%EOF"


def text(words, x=50, y=100, size=10, face="H"):
    code = words.encode("ascii" if face == "L" else "utf-16-be").hex()
    return f"BT /{face} {size} Tf {x} {600 - y} Td <{code}> Tj ET "


def lines(rows, x=50, y=100, face="H"):
    return "".join(text(row, x, y + 15 * index, face=face) for index, row in enumerate(rows))


def rule(left, top, right, bottom):
    return f"{left} {600 - top} m {right} {600 - bottom} l S "


def grid(rows):
    content = "".join(rule(x, 100, x, 100 + 20 * len(rows)) for x in (50, 150, 250))
    content += "".join(rule(50, 100 + 20 * row, 250, 100 + 20 * row) for row in range(len(rows) + 1))
    for row, (left, right) in enumerate(rows):
        content += text(left, 55, 114 + 20 * row) + text(right, 155, 114 + 20 * row)
    return content


@pytest.fixture
def read(tmp_path):
    def read(*pages, **options):
        (tmp_path / "a.pdf").write_bytes(pdf(pages, **options).encode("latin-1"))
        return read_document(tmp_path / "a.pdf")

    return read


@pytest.mark.parametrize("width", [12, 20, 25, 30])
def test_wrapping_is_no_change(read, width):
    paragraphs = ["（目的）", SENTENCE, "一　総会", SENTENCE]
    rows = [row for paragraph in paragraphs for row in textwrap.wrap(paragraph, width)]
    assert read(lines(rows)).text.replace("\u3000", " ") == "\n".join(paragraphs).replace("\u3000", " ")


def test_a_paragraph_runs_on_past_page_numbers_and_running_heads(read):
    rows = textwrap.wrap(SENTENCE, 30)
    first = text("管理規約", y=30) + text("－３－", 190, 570) + text("総則", y=80, size=16) + lines(rows[:2])
    second = text("管理規約", y=30) + text("－４－", 190, 570) + lines([rows[2], "附則"])
    document = read(first, second)
    assert document.text == f"総則\n{SENTENCE}\n附則"
    assert [(block.kind, block.page) for block in document.blocks] == [
        ("heading", 1),
        ("paragraph", 1),
        ("paragraph", 2),
    ]


def test_text_in_the_margin_that_does_not_recur_is_kept(read):
    first = text("社外秘", y=30) + lines(["（目的）", "甲", "乙"], y=60) + text("５００", y=570)
    second = lines(["（目的）", "丙", "丁"], y=60)
    assert read(first, second).text.split() == ["社外秘", "（目的）", "甲", "乙", "５００", "（目的）", "丙", "丁"]


def test_latin_words_keep_their_spaces(read):
    rows = ["The owner shall apply to the chairman before any repair of the unit is", "started."]
    assert read(lines(rows, face="L")).text == " ".join(rows)


def test_columns_are_read_one_after_the_other(read):
    rows = textwrap.wrap(SENTENCE, 12)
    assert read(lines(rows[:3]) + lines(rows[3:], x=200)).text == SENTENCE


def test_what_is_drawn_late_stands_in_its_place(read):
    assert read(text("甲") + text("丙", y=160) + text("乙", y=130)).text == "甲\n乙\n丙"


def test_vertical_writing(read):
    rows = ["総則", *textwrap.wrap(SENTENCE, 20)]
    content = "".join(text(row, 350 - 15 * index, face="V") for index, row in enumerate(rows))
    assert read(content + text("－１－", 190, 570)).text == f"総則\n{SENTENCE}"


def test_a_rotated_page(read):
    assert read(lines(textwrap.wrap(SENTENCE, 30)), entries="/Rotate 90").text == SENTENCE


def test_ruby_and_overprinting_are_left_out(read):
    content = text("この") + text("きやく", 72, 90, size=5) + text("規約を守る", 70) + text("規約", 70.3)
    assert read(content).text == "この規約を守る"


def test_struck_and_raised_text(read):
    struck = text("千円万円") + rule(50, 96, 70, 96) + rule(70, 101, 90, 101)
    raised = text("10", y=130, face="L") + text("3", 61.2, 126, size=6, face="L")
    lowered = text("10", y=160, face="L") + text("2", 61.2, 162, size=6, face="L")
    assert read(struck + raised + lowered).text == "~~千円~~万円\n10^3\n10_2"


def test_a_table_runs_on_under_its_repeated_header(read):
    first = text("料金", y=90) + grid([("区分", "金額"), ("大人", "千円")])
    document = read(first, grid([("区分", "金額"), ("小人", "無料")]) + text("以上", y=200))
    assert document.text == "料金\n区分\t金額\n大人\t千円\n小人\t無料\n以上"
    cell = document.blocks[-2]
    assert (cell.kind, cell.table, cell.row, cell.column, cell.page) == ("cell", 0, 2, 1, 2)


def test_what_is_filled_into_a_form(read):
    name = f"<</Subtype/Widget/FT/Tx/V<feff{'太郎'.encode('utf-16-be').hex()}>/Rect[90 498 190 510]>>"
    box = "<</Subtype/Widget/FT/Btn/AS/Yes/Rect[38 469 48 479]>>"
    assert read(text("氏名") + text("同意", y=130), entries=f"/Annots[{name}{box}]").text.split() == [
        "氏名",
        "太郎",
        "☑同意",
    ]


def test_two_versions_are_read_with_their_links(tmp_path):
    paths = [tmp_path / "old.pdf", tmp_path / "new.pdf"]
    for path in paths:
        link = f"/Annots[<</Subtype/Link/Rect[50 497 70 510]/A<</S/URI/URI(https://example.com/{path.stem})>>>>]"
        path.write_text(pdf([text("規約に従う。")], link), "ascii")
    documents = with_links([read_document(path) for path in paths], paths, None)
    assert [found.text for found in documents] == [
        f"規約 <https://example.com/{name}>に従う。" for name in ("old", "new")
    ]


def test_a_change_on_a_picture_page_shows(read):
    first, second = (read(text("本文"), SCAN.format(shade), text("以上")).text for shade in ("20", "80"))
    assert first.startswith("本文\n[unread picture ")
    assert first != second


@pytest.mark.parametrize(
    ("pages", "trailer", "message"),
    [
        ([SCAN.format("20")], "", "as a scan has: run OCR"),
        ([SCAN.format("20") + text("１", 190, 570)], "", "as a scan has: run OCR"),
        ([text("本文", face="X")], "", "font on page 1 that does not say which characters"),
        (
            [text("本文")],
            f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'1' * 64}>/U<{'2' * 64}>>>",
            "password",
        ),
        ([""] * 2001, "", "has 2,001 pages, and the limit is 2,000"),
    ],
    ids=["scan", "stamped scan", "font", "locked", "pages"],
)
def test_refusals(read, pages, trailer, message):
    with pytest.raises(InputError, match=message):
        read(*pages, trailer=trailer)


def test_a_stream_that_is_damaged_or_too_large_is_refused(read, monkeypatch):
    monkeypatch.setattr("konkyo.files.pdf.MOST_UNPACKED_BYTES", 1000)
    packed = zlib.compress(text("ab", face="L").encode(), level=0).decode("latin-1")
    assert read(packed, filters="/Filter/FlateDecode").text == "ab"
    with pytest.raises(InputError, match="is damaged"):
        read(packed.replace("6162", "6163"), filters="/Filter/FlateDecode")
    with pytest.raises(InputError, match="unpacks to more than the limit of 1,000 bytes"):
        read(zlib.compress(b" " * 1001).decode("latin-1"), filters="/Filter/FlateDecode")


def test_a_page_number_below_a_vertical_line_is_not_part_of_it(read):
    line = text("料金は千円です", 200, face="V") + rule(200, 130, 200, 150)
    assert read(line + text("－１－", 195, 570)).text == "料金は~~千円~~です"


def test_the_extra_is_named(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pdfplumber", None)
    with pytest.raises(KonkyoError, match="needs the documents extra"):
        read(text("本文"))

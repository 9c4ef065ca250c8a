import pytest

from konkyo import InputError, read_document


@pytest.fixture
def read(tmp_path):
    def read(source):
        (tmp_path / "a.md").write_bytes(source.encode())
        return read_document(tmp_path / "a.md")

    return read


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("# 題\n\n**強い**文と`a<b`", "題\n強い文とa<b"),
        ("管理\r\n組合の Web\r\nsite", "管理組合の Web site"),
        ("色：白\n重さ：5g\n・軽い", "色：白\n重さ：5g\n・軽い"),
        ("1. 一\n1. 二\n   - 下", "1. 一\n2. 二\n・下"),
        ("- [x] 可\n- [ ] 否", "・☑ 可\n・☐ 否"),
        ('[規約](https://example.com/規約 "旧")を読む', "規約 <https://example.com/規約 旧>を読む"),
        ("![図](a.png) <https://example.com/>", "図 <a.png> https://example.com/"),
        ('<a href="old">規約</a>', "規約 <old>"),
        ("[規約][1]と注[^a]\n\n[1]: /old\n[^a]: 注記", "[規約][1]と注[^a]\n[1]: /old\n[^a]: 注記"),
        ("<name> 様の List<String><!-- 裏 -->", "<name> 様の List<String>"),
        ("**注意:**雨は__「中止」__です。__年__月", "注意:雨は「中止」です。__年__月"),
        ("~~千円~~ 10*20*30cm", "~~千円~~ 10*20*30cm"),
        ("```\na\nb\n```", "a\nb"),
        ("| 名 | 値 |\n|---|---|\n| 色 | 白 | 余り |", "名\t値\n色\t白 余り"),
    ],
)
def test_the_text_is_the_page_with_its_addresses(read, source, text):
    assert read(source).text == text


def test_blocks(read):
    blocks = read("## 題\n\n文\n\n- 項\n\n| a | b |\n|-|-|").blocks
    kinds = [(block.kind, block.level) for block in blocks]
    assert kinds == [("heading", 2), ("paragraph", 0), ("item", 1), ("cell", 0), ("cell", 0)]


def test_what_is_too_deep_for_the_parser_is_refused(read):
    with pytest.raises(InputError, match="nested too deeply"):
        read("> " * 150 + "奥")

import subprocess
import sys
from types import SimpleNamespace

import httpx
import pytest

from konkyo import Explainer, KonkyoError
from konkyo.cli import main
from konkyo.server.connections import listen
from konkyo.server.settings import allowed_hosts, read_catalog


def test_it_serves_on_loopback_and_logs_no_request(tmp_path):
    (tmp_path / "甲.txt").write_text("猫が走る。", encoding="utf-8")
    command = [
        sys.executable,
        "-m",
        "konkyo",
        "serve",
        "--port",
        "0",
        "--catalog",
        str(tmp_path),
        "--no-upload",
        "--no-save",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8") as server:
        try:
            line = server.stdout.readline()
            assert line.startswith("Serving on http://127.0.0.1:")
            answer = httpx.get(line.split()[-1] + "api/catalog", timeout=60, trust_env=False)
            page = httpx.get(line.split()[-1], timeout=60, trust_env=False).text
        finally:
            server.terminate()
        assert ([entry["name"] for entry in answer.json()], server.stdout.read()) == (["甲"], "")
    assert 'type="file"' not in page
    assert 'class="k-save"' not in page


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--idle", "0"], "--idle must be from 1 to 86,400 seconds, not 0"),
        (["--port", "70000"], "the port must be from 0 to 65535, not 70000"),
        (["--catalog", "nowhere"], "the catalog nowhere is not a folder"),
    ],
)
def test_bad_options(options, message, capsys):
    assert main(["serve", *options]) == 1
    assert capsys.readouterr().err == f"konkyo: {message}\n"


def test_a_port_in_use(capsys):
    with listen("127.0.0.1", 0) as taken:
        assert main(["serve", "--port", str(taken.getsockname()[1])]) == 1
    assert capsys.readouterr().err.startswith("konkyo: cannot listen on 127.0.0.1 port")


def test_only_http_needs_the_extra(monkeypatch, capsys):
    served = []
    monkeypatch.setitem(sys.modules, "fastapi", None)
    monkeypatch.setitem(sys.modules, "konkyo.server.stdio", SimpleNamespace(serve_stdio=served.append))
    assert main(["serve", "--stdio"]) == 0
    assert [type(explainer) for explainer in served] == [Explainer]
    assert main(["serve"]) == 1
    assert "this needs the serve extra" in capsys.readouterr().err


def test_allowed_hosts():
    assert allowed_hosts("::1") == ["[::1]", "localhost", "127.0.0.1"]
    assert allowed_hosts("0.0.0.0", ["Kiosk.example"]) == ["kiosk.example", "localhost", "127.0.0.1", "[::1]"]
    with pytest.raises(KonkyoError, match="needs --allow-host"):
        allowed_hosts("::")
    for name in ("*", "", "kiosk.example:8000", "http://kiosk.example"):
        with pytest.raises(KonkyoError, match="is not a host"):
            allowed_hosts("127.0.0.1", [name])


def test_catalog(tmp_path):
    with pytest.raises(KonkyoError, match=r"has no \.txt file"):
        read_catalog(tmp_path)
    (tmp_path / "b 1.2L.TXT").write_bytes("容量は1.2Lです。\r\n保温できます。\r\n".encode("cp932"))
    (tmp_path / "a.txt").write_text("軽いです。", encoding="utf-8-sig")
    (tmp_path / "._a.txt").write_bytes(b"\0")
    (tmp_path / "a.png").write_bytes(b"\0")
    assert read_catalog(tmp_path) == [("a", "軽いです。"), ("b 1.2L", "容量は1.2Lです。\n保温できます。")]
    for name in ("a.html", "d.html", "README.md", "~$d.docx"):
        (tmp_path / name).write_text("<p>重い<b>です</b>。", encoding="utf-8")
    assert read_catalog(tmp_path)[2:] == [("d", "重いです。")]
    (tmp_path / "c.txt").write_text("あ" * 20_001, encoding="utf-8")
    with pytest.raises(KonkyoError, match=r"c\.txt has 20,001 characters, and the limit is 20,000"):
        read_catalog(tmp_path)

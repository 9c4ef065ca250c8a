"""Freezes the `konkyo` command from a wheel, moves it to a Japanese folder, and runs it with no network.

Needs Linux, for `unshare`, and a package index for the build. Takes a few minutes.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
APP = "import sys\nfrom konkyo.cli import main\nsys.exit(main())\n"
A, B = "この機種は8時間使えます。", "この機種は6時間使えます。"


def run(*command: object, folder: Path, stdin: str = "") -> str:
    done = subprocess.run(list(map(str, command)), cwd=folder, input=stdin, capture_output=True, encoding="utf-8")
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def freeze(build: Path) -> Path:
    """The frozen folder, made with no option but its name: the shipped hooks have to do the rest."""
    run(sys.executable, "-m", "venv", "environment", folder=build)
    python = build / "environment/bin/python"
    run(python, "-m", "pip", "wheel", "--no-deps", PROJECT, folder=build)
    run(python, "-m", "pip", "install", "--no-compile", *build.glob("konkyo-*.whl"), "pyinstaller", folder=build)
    (build / "app.py").write_text(APP, encoding="utf-8")
    run(python, "-m", "PyInstaller", "--name", "konkyo", "app.py", folder=build)
    return build / "dist/konkyo"


def check(home: Path) -> None:
    def konkyo(*arguments: str, stdin: str = "") -> str:
        offline = "unshare", "--map-root-user", "--net", "env", "--ignore-environment"
        return run(*offline, home / "konkyo", *arguments, folder=home.parent, stdin=stdin)

    print(doctor := konkyo("doctor"))
    assert "not installed" not in doctor and str(home) in doctor
    print(explanation := konkyo("explain", A, B))
    assert "differs (number)" in explanation
    assert "8時間" in konkyo("explain", A, B, "--format", "html")
    reply = konkyo("serve", "--stdio", stdin=json.dumps({"id": 1, "op": "compare", "a": A, "b": B}))
    assert [row["relation"] for row in json.loads(reply)["result"]["rows"]] == ["differs"]
    (home.parent / "入力.csv").write_text(f"a,b\n{A},{B}\n", encoding="cp932")
    konkyo("batch", "入力.csv", "-o", "結果.xlsx")
    assert (home.parent / "結果.xlsx").is_file()


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        (build := Path(scratch, "build")).mkdir()
        home = freeze(build).rename(Path(scratch, "根拠 アプリ（表示用）"))
        shutil.rmtree(build)  # so that nothing can be found where it was built
        check(home)
        sizes = {path: path.lstat().st_size / 1e6 for path in home.rglob("*")}
        dictionary = sum(size for path, size in sizes.items() if path.suffix == ".dic")
        print(f"Passed. The folder has {sum(sizes.values()):.0f} MB, {dictionary:.0f} of them Sudachi's dictionary.")


if __name__ == "__main__":
    main()

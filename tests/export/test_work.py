import pytest

from konkyo_export.work import identify, once, working


def interrupted(output, *inputs):
    with pytest.raises(KeyboardInterrupt), working(output, *inputs) as folder:
        found = sorted(path.name for path in folder.iterdir())
        (folder / "epoch").touch()
        raise KeyboardInterrupt
    return found


def test_only_the_same_inputs_see_earlier_work(tmp_path):
    assert [interrupted(tmp_path / "bundle", data) for data in ("one", "two", "one")] == [[], [], ["epoch"]]


def test_success_removes_all_runs_and_nothing_else(tmp_path):
    interrupted(tmp_path / "bundle", "one")
    (tmp_path / "bundle.work/notes.txt").touch()
    with working(tmp_path / "bundle", "two"):
        pass
    assert [path.name for path in (tmp_path / "bundle.work").iterdir()] == ["notes.txt"]


def test_a_stage_counts_only_when_finished(tmp_path):
    def fail(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        once(tmp_path / "stage", fail)
    once(tmp_path / "stage", lambda folder: (folder / "whole").touch())
    assert sorted(path.name for path in once(tmp_path / "stage", fail).iterdir()) == ["half", "whole"]


def test_a_changed_folder_is_another_model(tmp_path):
    (tmp_path / "weights").write_bytes(b"1")
    before = identify(str(tmp_path))
    (tmp_path / "weights").write_bytes(b"22")
    assert identify(str(tmp_path)) != before
    assert identify("owner/model") == "owner/model"

import pytest
from openpyxl import load_workbook

from konkyo.batch.job import Count
from konkyo.errors import InputError

PAIRS = "a,b\n犬,1\n猫,2\n馬,3\n牛,4\n鳥,5\n"


def after_first_batch(action):
    return lambda done, total: done == 2 and action()


def stop():
    raise KeyboardInterrupt


def interrupt(toy, output):
    with pytest.raises(KeyboardInterrupt):
        toy.run(PAIRS, output, progress=after_first_batch(stop))
    assert not (toy.folder / output).exists()


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_bad_rows_keep_their_place_and_the_rest_go_on(toy):
    count = toy.run("題\na,b\n犬,1\n\n早,2\n猫,\n馬,3,余\n遅,遅\n牛,4\n", "out.csv")
    assert count == Count(rows=6, bad=4, first_error="row 5: refused early")
    assert toy.text("out.csv").splitlines() == [
        "\ufeffa,b,,konkyo_joined,konkyo_error",
        "犬,1,,犬1,",
        "早,2,,,row 5: refused early",
        "猫,,,,row 6: column 'b' is empty",
        '馬,3,余,,"row 7: 3 cells under a header of 2; name every column, and quote text that holds the delimiter"',
        "遅,遅,,,row 8: refused late",
        "牛,4,,牛4,",
    ]


def test_many_rows_on_several_threads_keep_their_order(toy):
    toy.run("a,b\n" + "".join(f"犬,{i}\n" for i in range(1200)), "out.csv", threads=3)
    assert toy.text("out.csv").splitlines()[1:] == [f"犬,{i},犬{i}," for i in range(1200)]
    assert len(toy.done) == 1200


def test_progress(toy):
    told = []
    toy.run(PAIRS, "out.csv", progress=lambda *rows: told.append(rows))
    assert told == [(0, 5), (2, 5), (4, 5), (5, 5)]


def test_a_table_without_rows(toy):
    assert toy.run("a,b\n", "out.csv") == Count()
    assert toy.text("out.csv") == "\ufeffa,b,konkyo_joined,konkyo_error\r\n"


def test_a_stopped_run_goes_on(toy, tmp_path):
    interrupt(toy, "out.xlsx")
    assert toy.run(PAIRS, "out.xlsx") == Count(rows=5, resumed=2)
    assert toy.done == ["馬3", "牛4", "鳥5"]
    joined = [cell.value for cell in load_workbook(tmp_path / "out.xlsx").active["C"]]
    assert joined == ["konkyo_joined", "犬1", "猫2", "馬3", "牛4", "鳥5"]
    assert names(tmp_path) == ["in.csv", "out.xlsx"]


def test_a_torn_draft_is_written_again(toy, tmp_path):
    interrupt(toy, "out.jsonl")
    (tmp_path / "out.jsonl.konkyo-partial/draft.jsonl").write_bytes(b'{"row_number": 2, "ro')
    toy.run(PAIRS, "out.jsonl")
    toy.run(PAIRS, "whole.jsonl")
    assert toy.text("out.jsonl") == toy.text("whole.jsonl")
    assert names(tmp_path) == ["in.csv", "out.jsonl", "whole.jsonl"]


def test_a_changed_row_is_done_again(toy):
    interrupt(toy, "out.csv")
    assert toy.run("a,b\n犬,1\n猫,9\n", "out.csv") == Count(rows=2, resumed=1)
    assert toy.done == ["猫9"]
    assert toy.text("out.csv").splitlines()[1:] == ["犬,1,犬1,", "猫,9,猫9,"]


def test_other_options_take_nothing_over(toy):
    interrupt(toy, "out.csv")
    assert toy.run(PAIRS, "out.csv", identity="other") == Count(rows=5, resumed=0)
    assert len(toy.done) == 5


@pytest.mark.parametrize("edited", [PAIRS.replace("5", "6"), PAIRS + "羊,6\n", PAIRS.removesuffix("鳥,5\n")])
def test_an_input_that_changes_during_the_run(toy, tmp_path, edited):
    edit = after_first_batch(lambda: (tmp_path / "in.csv").write_bytes(edited.encode("utf-8")))
    with pytest.raises(InputError, match="the input changed"):
        toy.run(PAIRS, "out.csv", progress=edit)
    assert toy.run("in.csv", "out.csv").resumed >= 4


def test_an_output_that_appears_during_the_run_is_kept(toy, tmp_path):
    with pytest.raises(InputError, match="exists already"):
        toy.run(PAIRS, "out.csv", progress=after_first_batch(lambda: (tmp_path / "out.csv").write_bytes(b"mine")))
    assert toy.text("out.csv") == "mine"
    assert toy.run(PAIRS, "out.csv", overwrite=True) == Count(rows=5, resumed=5)


def test_a_second_run_into_the_same_output_is_refused(toy):
    def second():
        with pytest.raises(InputError, match="another konkyo batch"):
            toy.run("in.csv", "out.csv")

    assert toy.run(PAIRS, "out.csv", progress=after_first_batch(second)) == Count(rows=5)


def test_a_damaged_journal(toy, tmp_path):
    interrupt(toy, "out.csv")
    (tmp_path / "out.csv.konkyo-partial/journal.sqlite").write_bytes(b"x" * 5000)
    with pytest.raises(InputError, match="is damaged: delete that folder"):
        toy.run(PAIRS, "out.csv")


def test_a_refused_input_leaves_nothing(toy, tmp_path):
    with pytest.raises(InputError, match="has no column named"):
        toy.run("x,y\n犬,猫\n", "out.csv")
    assert names(tmp_path) == ["in.csv"]

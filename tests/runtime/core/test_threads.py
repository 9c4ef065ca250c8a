import threading

import pytest

from konkyo.core.threads import do_each


@pytest.mark.parametrize("threads", [1, 3, 50])
def test_each_item_is_done_once(threads):
    done = []
    do_each(done.append, range(20), threads)
    assert sorted(done) == list(range(20))


def test_items_are_done_side_by_side_and_no_thread_is_left():
    before = threading.active_count()
    meeting = threading.Barrier(3, timeout=30)
    do_each(lambda _: meeting.wait(), range(3), 3)
    assert threading.active_count() == before


def test_an_error_reaches_the_caller_and_stops_the_rest():
    begun = []

    def fail(item):
        begun.append(item)
        raise ValueError("no")

    with pytest.raises(ValueError, match="no"):
        do_each(fail, range(100), 2)
    assert len(begun) <= 2

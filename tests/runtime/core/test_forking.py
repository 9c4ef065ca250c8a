"""Each script runs in a process of its own, and an alarm ends a child that hangs."""

import os
import shutil
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

START = """
import os, signal, sys, threading
from konkyo import Explainer, KonkyoError
PAIR = "猫が庭を走っています。", "犬が庭を歩いています。"

def in_child(work):
    if os.fork() == 0:
        signal.alarm(60)
        print(work(), flush=True)
        sys.exit()  # the ordinary way out, which frees the model
    assert os.wait()[1] == 0
"""


def run(script, *arguments):
    command = [sys.executable, "-W", "ignore", "-c", START + script, *arguments]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


@pytest.mark.parametrize("threads", [None, 1, 3])
def test_a_child_explains_and_exits(threads, cross_encoder_bundle):
    script = f"""
explainer = Explainer(sys.argv[1], device="cpu", threads={threads})
expected = explainer.explain(*PAIR)
in_child(lambda: explainer.forget() or explainer.explain(*PAIR) == expected)
in_child(lambda: "unused")
print(explainer.explain(*PAIR) == expected)
"""
    assert run(script, cross_encoder_bundle) == ["True", "unused", "True"]


def test_a_child_explains_though_other_threads_were_explaining():
    script = """
explainer = Explainer(device="cpu", threads=2)
expected, stop = explainer.explain(*PAIR).probability, threading.Event()

def keep_busy():
    while not stop.is_set():
        explainer.forget()
        explainer.explain(*PAIR)

for _ in range(2):
    threading.Thread(target=keep_busy).start()
try:
    for _ in range(8):
        in_child(lambda: abs(explainer.explain(*PAIR).probability - expected) < 1e-5)
finally:
    stop.set()
"""
    assert run(script) == ["True"] * 8


def test_a_fork_waits_for_a_lock_but_not_for_a_property():
    script = """
from konkyo.core.forking import ForkSafeLock, cached_property
lock, steps = ForkSafeLock(), []
inside, forking, forked = threading.Barrier(3), threading.Event(), threading.Event()
os.register_at_fork(before=forking.set, after_in_parent=forked.set)

class Slow:
    @cached_property
    def value(self):
        if threading.current_thread() is not threading.main_thread():
            inside.wait()
            forked.wait()
        return object()

def hold():
    with lock:
        inside.wait()
        forking.wait()
        steps.append("finished")

def look():
    slow = Slow()
    with lock:
        return steps, slow.value is slow.value

threading.Thread(target=hold).start()
threading.Thread(target=lambda: Slow().value).start()
inside.wait()
in_child(look)
"""
    assert run(script) == ["(['finished'], True)"]


def test_a_fork_survives_large_products_on_another_thread():
    script = """
import numpy as np
from konkyo.core.forking import matmul
ones, stop = np.ones((400, 400), np.float32), threading.Event()

def keep_busy():
    while not stop.is_set():
        matmul(ones, ones)

threading.Thread(target=keep_busy).start()
try:
    for _ in range(3):
        in_child(lambda: matmul(ones, ones).min())
finally:
    stop.set()
"""
    assert run(script) == ["400.0"] * 3


def test_a_child_refuses_a_graph_that_has_been_replaced(tmp_path, cross_encoder_bundle):
    script = """
from pathlib import Path
explainer = Explainer(sys.argv[1], device="cpu")
for path in Path(sys.argv[1]).glob("*.onnx"):
    os.utime(path, (0, 0))

def explain():
    try:
        explainer.explain(*PAIR)
    except KonkyoError as error:
        return error

in_child(explain)
"""
    [message] = run(script, shutil.copytree(cross_encoder_bundle, tmp_path / "bundle"))
    assert message.endswith("has changed since it was loaded: load the model again in this process")

import json
import subprocess
import sys
import threading
import weakref

import pytest

from konkyo import Explainer, KonkyoError
from konkyo.cli import main
from konkyo.core.threads import do_each
from konkyo.errors import DeviceError
from konkyo.inference.engine import CPU, CUDA, LightGraph, _abandon_sessions, onnxruntime

PAIR = "猫が庭を走っています。", "犬が庭を歩いています。"


def test_cuda_with_the_cpu_wheel_says_how_to_replace_it(monkeypatch):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [CPU])
    with pytest.raises(KonkyoError, match=r"CPU build.*pip uninstall"):
        Explainer(device="cuda")


def test_a_silent_fall_back_to_the_cpu_is_an_error_for_cuda_and_fine_for_auto(monkeypatch):
    real = onnxruntime.InferenceSession
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [CUDA, CPU])
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: None)
    monkeypatch.setattr(onnxruntime, "InferenceSession", lambda path, options, **_: real(path, options, [CPU]))
    with pytest.raises(KonkyoError, match="found no GPU"):
        Explainer(device="cuda")
    assert Explainer(device="auto").model.engine.device == "cpu"


@pytest.fixture
def gpu(monkeypatch):
    """onnxruntime's GPU build with a library missing. The sessions run on the CPU, and claim what a test sets."""

    class Session(onnxruntime.InferenceSession):
        claimed = CUDA
        failure = None

        def __init__(self, path, options, providers, enable_fallback):
            assert enable_fallback is False
            super().__init__(path, options, [CPU])

        def get_providers(self):
            return [self.claimed]

        def run(self, *arguments):
            if self.failure:
                raise RuntimeError(self.failure)
            return super().run(*arguments)

    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [CUDA, CPU])
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: print("Failed to load libcublas.so.13"))
    monkeypatch.setattr(onnxruntime, "InferenceSession", Session)
    return Session


@pytest.mark.parametrize("provider", [CUDA, CPU])
def test_a_missing_library_is_not_printed_into_the_json(gpu, capsys, provider):
    gpu.claimed = provider
    assert main(["explain", *PAIR, "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out)["a"] == PAIR[0]


def test_a_missing_library_is_named_in_the_error(gpu):
    gpu.claimed = CPU
    with pytest.raises(DeviceError, match=r"cannot use CUDA: .* Failed to load libcublas.so.13$"):
        Explainer(device="cuda")


def test_a_cuda_error_during_a_run_is_a_device_error_in_one_line(gpu):
    explainer = Explainer(device="cuda")
    gpu.failure = "CUDA failure 2:\n out of memory"
    with pytest.raises(DeviceError, match=r"^CUDA failed.*: CUDA failure 2: out of memory$"):
        explainer.explain(*PAIR)


def test_cuda_is_refused_after_a_fork(gpu, monkeypatch):
    monkeypatch.setattr("konkyo.inference.engine._tied_to_process", weakref.WeakSet())
    explainer = Explainer(device="cuda", threads=1)
    _abandon_sessions()  # as in a child
    with pytest.raises(DeviceError, match="does not survive a fork"):
        explainer.explain(*PAIR)


def test_cuda_agrees_with_the_cpu(shipped):
    explainer = Explainer(device="auto")
    if explainer.model.engine.device != "cuda":
        pytest.skip("needs a GPU and onnxruntime-gpu")
    effects = [[item.effect for item in e.explain(*PAIR).evidence] for e in (explainer, shipped)]
    assert effects[0] == pytest.approx(effects[1], abs=1e-3)


def test_explaining_prints_nothing_opens_no_socket_and_imports_nothing_heavy():
    script = f"""
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(3))
import konkyo
konkyo.Explainer().explain(*{PAIR!a})
assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
assert not {{"torch", "transformers", "spacy", "scipy", "konkyo_export"}} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_only_runs_that_overlap_get_a_session_each():
    meeting = threading.Barrier(1)
    used = []

    class Session:
        get_inputs = get_outputs = list

        def run(self, *_):
            used.append(self)
            meeting.wait(timeout=30)

    graph = LightGraph(Session)
    graph.run({})
    graph.run({})
    assert len(set(used)) == 1
    meeting = threading.Barrier(3)
    for _ in range(2):
        do_each(graph.run, [{}] * 3, threads=3)
    assert len(set(used)) == 3

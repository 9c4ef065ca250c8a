"""ONNX Runtime, offline and quiet, on the device that was asked for."""

import ctypes
import functools
import io
import os
import sys
import weakref
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, Literal, get_args

import onnxruntime
from numpy.typing import NDArray

from konkyo.core.arrays import Floats
from konkyo.core.forking import ForkSafeLock, delay_fork
from konkyo.core.threads import usable_cores
from konkyo.errors import BundleError, DeviceError, InputError

onnxruntime.disable_telemetry_events()  # the package has set ORT_DISABLE_TELEMETRY too

Device = Literal["auto", "cpu", "cuda"]

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
GPU_FIX = 'pip uninstall -y onnxruntime onnxruntime-gpu && pip install "onnxruntime-gpu[cuda,cudnn]>=1.23"'

_preloading = ForkSafeLock()


class Engine:
    """Loads graphs on one device. With "auto", the first graph settles which."""

    def __init__(self, device: Device = "auto", threads: int | None = None) -> None:
        if device not in get_args(Device):
            raise InputError(f"unknown device {device!r}: choose auto, cpu or cuda")
        if threads is not None and threads < 1:
            raise InputError(f"threads must be at least 1, not {threads}")
        self.device = device
        self._threads = threads

    @property
    def threads(self) -> int:
        return self._threads or usable_cores()

    def load(self, path: Path, *, light: bool = False) -> "Graph":
        """A `light` graph has many small steps, and is from `save_optimised`.

        On the CPU it gains nothing from further optimising, and more from runs side by side than from threads in one.
        """
        with delay_fork():
            if self.device != "cpu":
                try:
                    graph = Graph(self._cuda_session(path), on_cuda=True)
                except DeviceError:
                    if self.device == "cuda":
                        raise
                    self.device = "cpu"
                else:
                    self.device = "cuda"
                    return graph
            if light:
                return LightGraph(functools.partial(self._cpu_session, path, path.read_bytes()))
            session = self._cpu_session(path)
            if self._threads == 1:  # it has no threads to lose in a fork, so a child shares its memory
                return Graph(session)
            return Graph(session, reload=functools.partial(self._reload, path.absolute(), path.stat().st_mtime_ns))

    def _reload(self, path: Path, modified: int) -> Any:
        if not path.is_file() or path.stat().st_mtime_ns != modified:
            raise BundleError(f"{path} has changed since it was loaded: load the model again in this process")
        return self._cpu_session(path)

    def _cpu_session(self, path: Path, light_graph: bytes | None = None) -> Any:
        try:
            return self._session(light_graph or path, CPU)
        except Exception as error:  # onnxruntime's errors share no base class
            raise BundleError(f"onnxruntime {onnxruntime.__version__} cannot load {path}: {error}") from error

    def _cuda_session(self, path: Path) -> Any:
        if CUDA not in providers():
            raise DeviceError(f"cannot use CUDA: the onnxruntime in use is the CPU build. To replace it: {GPU_FIX}")
        printed = io.StringIO()
        try:
            onnxruntime.set_default_logger_severity(4)  # or a failure is also printed, at length
            with _preloading, redirect_stdout(printed):  # it prints each missing library into the caller's output
                onnxruntime.preload_dlls()
            # TensorFloat-32 would make a score depend on the shape of its batch.
            session = self._session(path, (CUDA, {"use_tf32": "0"}))
        except Exception as error:
            raise _device_error("cannot use CUDA:", error, printed.getvalue()) from error
        if CUDA not in session.get_providers():
            reason = "onnxruntime found no GPU, driver or CUDA libraries; try nvidia-smi."
            raise _device_error("cannot use CUDA:", reason, printed.getvalue())
        return session

    def _session(self, graph: Path | bytes, provider: object) -> Any:
        """A light graph comes as bytes."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self._threads or 0
        if isinstance(graph, bytes):
            options.intra_op_num_threads = 1
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.log_severity_level = 4
        options.enable_mem_pattern = False  # it keeps a plan for every input shape ever seen
        options.add_session_config_entry("session.force_spinning_stop", "1")  # no CPU use between calls
        # Weights stored in 8 bits are multiplied out now. In arithmetic of 8 bits, a row would depend on its batch.
        options.add_session_config_entry("session.disable_quant_qdq", "1")
        session = onnxruntime.InferenceSession(graph, options, providers=[provider], enable_fallback=False)
        _release_freed_memory()
        return session


class Graph:
    """One ONNX graph, which threads may share. A forked child gets a session of its own from `reload`."""

    def __init__(self, session: Any, *, on_cuda: bool = False, reload: Callable[[], Any] | None = None) -> None:
        self.inputs: dict[str, list[int | str]] = {node.name: node.shape for node in session.get_inputs()}
        self.outputs: list[str] = [node.name for node in session.get_outputs()]
        self._session = session
        self._on_cuda = on_cuda
        self._reload = reload
        self._lock = ForkSafeLock()
        if on_cuda or reload:
            _tied_to_process.add(self)

    def run(self, inputs: Mapping[str, NDArray[Any]], *outputs: str) -> list[Floats]:
        """The named outputs, or all. Inputs that the graph does not take are left out."""
        return self._run(self._session or self._session_after_fork(), inputs, outputs)

    def _run(self, session: Any, inputs: Mapping[str, NDArray[Any]], outputs: Sequence[str]) -> list[Floats]:
        feed = {name: inputs[name] for name in self.inputs}
        try:
            with delay_fork():
                results: list[Floats] = session.run(outputs or self.outputs, feed)
        except Exception as error:
            if not self._on_cuda:
                raise
            raise _device_error("CUDA failed, and the device cpu would do without it:", error) from error
        return results

    def abandon_session(self) -> None:
        """Drop it but never free it: in a child, that would wait for ever for threads that stayed in the parent."""
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._session))
        self._session = None

    def _session_after_fork(self) -> Any:
        if self._reload is None:
            raise DeviceError('CUDA does not survive a fork: start processes with "spawn", or fork before loading')
        with self._lock:
            self._session = self._session or self._reload()
            return self._session


class LightGraph(Graph):
    """Runs that overlap have a session each. In one session they would trade memory, and take a third longer."""

    def __init__(self, load: Callable[[], Any]) -> None:
        super().__init__(load())
        self._load = load
        self._idle = [self._session]

    def run(self, inputs: Mapping[str, NDArray[Any]], *outputs: str) -> list[Floats]:
        try:
            session = self._idle.pop()
        except IndexError:
            with delay_fork():
                session = self._load()
        try:
            return self._run(session, inputs, outputs)
        finally:
            self._idle.append(session)


_tied_to_process: weakref.WeakSet[Graph] = weakref.WeakSet()


def _abandon_sessions() -> None:
    for graph in _tied_to_process:
        graph.abandon_session()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_abandon_sessions)


def _release_freed_memory() -> None:
    """Loading frees about as much as the file holds, which glibc would keep from the system."""
    trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None
    if trim:
        trim(0)


def _device_error(*parts: object) -> DeviceError:
    """In one line, which onnxruntime's messages are not."""
    words = " ".join(map(str, parts)).split()
    return DeviceError(" ".join(words))


def save_optimised(graph: bytes, path: Path) -> None:
    """Write a graph with the optimisations that suit every device, which would otherwise be done at each start."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(path)
    # It would move a transposition behind the steps that follow, which are slow on a short last axis.
    onnxruntime.InferenceSession(graph, options, providers=[CPU], disabled_optimizers=["TransposeOptimizer"])


def providers() -> list[str]:
    return list(onnxruntime.get_available_providers())


def installed_wheels() -> dict[str, str]:
    """The versions of the onnxruntime distributions present. Two or more have overwritten each other's files."""
    from importlib import metadata  # slow to import, and only a diagnosis needs it

    found = ((wheel.name or "", wheel.version) for wheel in metadata.distributions())
    return {name: version for name, version in found if name.replace("_", "-") in ("onnxruntime", "onnxruntime-gpu")}

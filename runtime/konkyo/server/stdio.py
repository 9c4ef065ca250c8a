"""Serves JSON Lines on standard input and output, for hosts in other languages. docs/apps.md has the protocol."""

import functools
import json
import sys
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, BinaryIO

from konkyo.core.printing import escape_controls
from konkyo.errors import Cancelled, InputError, KonkyoError
from konkyo.server.operations import Call, Operation, Served, operations_of

MAX_LINE_BYTES = 13_000_000  # the longest two documents fit, with every character escaped
MAX_UNANSWERED = 64  # then reading waits, so that memory stays flat

Json = dict[str, Any]
Id = str | int

_TYPE_NAMES: dict[type, str] = {str: "a string", bool: "true or false", int: "a whole number", list: "an array"}


def serve_stdio(served: Served) -> None:
    """Answer the requests on standard input until it ends, in UTF-8 whatever the console's encoding."""
    if sys.stdin is None or sys.stdout is None:
        raise InputError("there is no standard input and output to serve on: start konkyo with pipes for both")
    serve_lines(served, sys.stdin.buffer, sys.stdout.buffer)


def serve_lines(served: Served, source: BinaryIO, sink: BinaryIO) -> None:
    """`serve_stdio` on any two streams. Slow requests have a thread of their own, so that quick ones pass them."""
    session = _Session(served, sink)
    with ThreadPoolExecutor(1) as quick, ThreadPoolExecutor(1) as slow:
        try:
            for number, line in enumerate(_lines(source), 1):
                request = session.accept(number, line) if line else None
                if request:
                    pool = slow if session.operations[request["op"]].takes_long(request) else quick
                    pool.submit(session.answer, request)
                if session.broken:
                    break
            quick.shutdown()
            slow.shutdown()
        finally:
            session.cancel_all()  # nothing is left, unless this is an interrupt
    if session.broken:
        raise session.broken


class _Session:
    def __init__(self, served: Served, sink: BinaryIO) -> None:
        self.broken: OSError | None = None
        self.operations = operations_of(served)
        self._served = served
        self._sink = sink
        self._writing = threading.Lock()
        self._room = threading.Semaphore(MAX_UNANSWERED)
        self._unanswered: dict[Id, threading.Event] = {}

    def accept(self, number: int, line: bytes) -> Json | None:
        """The line's request, if it needs work. A bad line is answered here, and a cancel is carried out."""
        id: Id | None = None
        try:
            request = _parse(line)
            if request.get("op") != "cancel" and request["id"] in self._unanswered:
                raise InputError("an unanswered request has the same id")  # under that id, it would pass for its answer
            id = request["id"]
            _check(request, self.operations)
        except InputError as error:
            self._send({"id": id, **_error("invalid", f"line {number}: {error}")})
            return None
        if request["op"] == "cancel":
            cancel = self._unanswered.get(request["id"])
            if cancel:
                cancel.set()
            return None
        self._room.acquire()
        self._unanswered[request["id"]] = threading.Event()
        return request

    def answer(self, request: Json) -> None:
        id = request["id"]
        progress = functools.partial(self._report, id) if request.get("progress") else None
        cancel = self._unanswered[id]
        try:
            if cancel.is_set():
                raise Cancelled
            result = self.operations[request["op"]].run(self._served, Call(request, progress, cancel))
            reply = {"result": result.to_dict()}
        except Cancelled:
            reply = _error("cancelled", "the request was cancelled")
        except KonkyoError as error:
            reply = _error("invalid" if isinstance(error, InputError) else "failed", str(error))
        except Exception as error:  # or the host would wait for ever
            reply = _error("failed", f"{type(error).__name__}: {error}")
        del self._unanswered[id]  # first, since the host may use the id again once it has the answer
        self._send({"id": id, **reply})
        self._room.release()

    def cancel_all(self) -> None:
        for cancel in self._unanswered.copy().values():
            cancel.set()

    def _report(self, id: Id, done: int, total: int) -> None:
        self._send({"id": id, "progress": {"done": done, "total": total}})

    def _send(self, message: Json) -> None:
        line = escape_controls(json.dumps(message, ensure_ascii=False)) + "\n"
        try:
            with self._writing:
                self._sink.write(line.encode("utf-8"))
                self._sink.flush()
        except OSError as error:  # the host has gone
            self.broken = error
            self.cancel_all()


def _lines(source: BinaryIO) -> Iterator[bytes]:
    """Each line, stripped. Of one past the limit, only enough is kept to show that it is."""
    while line := source.readline(MAX_LINE_BYTES + 1):
        yield line if len(line) > MAX_LINE_BYTES else line.strip()
        while len(line) > MAX_LINE_BYTES and not line.endswith(b"\n"):
            line = source.readline(MAX_LINE_BYTES + 1)


def _parse(line: bytes) -> Json:
    if len(line) > MAX_LINE_BYTES:
        raise InputError(f"over the limit of {MAX_LINE_BYTES:,} bytes")
    try:
        request = json.loads(line)
    except UnicodeError:
        raise InputError("not UTF-8: set the pipe's encoding, or write characters as \\u escapes") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON ({getattr(error, 'msg', error)}): write one object a line") from None
    if not isinstance(request, dict) or type(request.get("id")) not in (str, int):
        raise InputError('expected an object with an "id" that is a string or a whole number')
    return request


def _check(request: Json, operations: Mapping[str, Operation]) -> None:
    op = request.get("op")
    known = [*operations, "cancel"]
    if op not in known:
        raise InputError(f'"op" must be one of {", ".join(known)}')
    required: dict[str, type] = {}
    optional: dict[str, type] = {}
    if op in operations:
        operation = operations[op]
        required = dict.fromkeys(operation.texts, str)
        optional = dict(operation.options)
        if operation.reports_progress:
            optional["progress"] = bool
    unknown = request.keys() - {"id", "op", *required, *optional}
    if unknown:
        raise InputError(f'{op} has no field "{min(unknown)}"')
    for name, kind in (required | optional).items():
        if (name in request or name in required) and not isinstance(request.get(name), kind):
            raise InputError(f'{op} needs "{name}" to be {_TYPE_NAMES[kind]}')


def _error(code: str, message: str) -> Json:
    return {"error": {"code": code, "message": message}}

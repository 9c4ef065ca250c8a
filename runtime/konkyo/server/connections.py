"""Listens, and closes the connections of stalled clients, which uvicorn would keep until it had room for no other."""

import asyncio
import os
import socket

from uvicorn.protocols.http.h11_impl import H11Protocol

from konkyo.errors import InputError
from konkyo.server import settings as limits


def listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise InputError(f"the port must be from 0 to 65535, not {port}")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host.strip("[]"), port), family=family)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise InputError(f"cannot listen on {host} port {port} ({reason}): choose another --host or --port") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # asyncio does not, on a socket that it is given
    return listener


class TimedConnection(H11Protocol):
    """A client has a fixed time to send each whole request, and must keep reading the answer."""

    _deadline: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._restart_clock()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._restart_clock()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        if self._deadline:
            self._deadline.cancel()

    def _restart_clock(self) -> None:
        if self._deadline:
            self._deadline.cancel()
        unsent = self.transport.get_write_buffer_size()
        self._deadline = self.loop.call_later(limits.CLIENT_SECONDS, self._check, unsent)

    def _check(self, unsent_before: int) -> None:
        unsent = self.transport.get_write_buffer_size()
        is_reading = unsent < unsent_before
        awaits_model = self.cycle and not self.cycle.more_body and not self.cycle.response_complete and not unsent
        if is_reading or awaits_model:
            self._restart_clock()
        else:
            self.transport.abort()  # `close` would wait for the client to read

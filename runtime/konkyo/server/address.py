"""Where the server listens, and by which names it may be called."""

import ipaddress
import os
import re
import socket
from collections.abc import Sequence

from konkyo.errors import InputError

LOOPBACK = ("localhost", "127.0.0.1", "[::1]")

_EVERY_INTERFACE = ("0.0.0.0", "[::]")


def allowed_hosts(host: str, others: Sequence[str] = ()) -> list[str]:
    """The names that a Host header may give. Any other could be a web page that points its own name here."""
    names = [_name(name) for name in (host, *others)]
    if names[0] in _EVERY_INTERFACE:
        if not others:
            raise InputError(f"--host {host} needs --allow-host, with the name or address that clients will use")
        del names[0]
    return list(dict.fromkeys([*names, *LOOPBACK]))


def listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise InputError(f"the port must be from 0 to 65535, not {port}")
    try:
        listener = socket.create_server(
            (host.strip("[]"), port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise InputError(f"cannot listen on {host} port {port} ({reason}): choose another --host or --port") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # asyncio does not, on a socket that it is given
    return listener


def _name(host: str) -> str:
    """A host as a browser writes it."""
    try:
        return f"[{ipaddress.IPv6Address(host.strip('[]'))}]"
    except ValueError:
        if re.fullmatch(r"[A-Za-z0-9._-]+", host):
            return host.lower()
    raise InputError(f"{host!r} is not a host: give a name or an address, without a scheme, port or wildcard")

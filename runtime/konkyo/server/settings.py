"""What the server is started with: its limits, the names that it answers to, and the catalog."""

import ipaddress
import re
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from konkyo.core.printing import printable
from konkyo.errors import InputError
from konkyo.files.documents import DOCUMENT_ENDINGS, read_document
from konkyo.text.sentence import check_text

# Anything past these limits is refused at once.
MAX_CHARACTERS = 20_000  # in each text
MAX_LIST_TEXTS, MAX_LIST_CHARACTERS = 2_000, 2 * MAX_CHARACTERS  # in a list to search
MAX_BODY_BYTES = 1_000_000  # twice what the longest two texts take as escaped JSON
MAX_FILE_BYTES = 5_000_000  # the body of an upload, which is held in memory
MAX_PICKS = 4  # products side by side on the page
MAX_CONNECTIONS = 128
CLIENT_SECONDS = 10  # to send a whole request, or to read more of an answer

# Short, middling and long jobs each have a queue, so that none waits behind much longer ones.
QUEUE_COSTS = (200, 4_000)  # the most that the first two take, in characters to explain
QUEUE_WORKERS = (2, 1, 1)
MAX_JOBS = 32  # working or waiting, in each queue
MAX_JOB_CHARACTERS = 8 * MAX_CHARACTERS  # in all of a queue's jobs together

IDLE_SECONDS = 90  # without use, before the page clears itself

UPLOAD_PATH = "/page/file"

LOOPBACK = ("localhost", "127.0.0.1", "[::1]")

_EVERY_INTERFACE = ("0.0.0.0", "[::]")


class CatalogItem(NamedTuple):
    name: str
    text: str


def allowed_hosts(host: str, others: Sequence[str] = ()) -> list[str]:
    """The names that a Host header may give. Any other could be a web page that points its own name here."""
    names = [_name(name) for name in (host, *others)]
    if names[0] in _EVERY_INTERFACE:
        if not others:
            raise InputError(f"--host {host} needs --allow-host, with the name or address that clients will use")
        del names[0]
    return list(dict.fromkeys([*names, *LOOPBACK]))


def read_catalog(folder: Path) -> list[CatalogItem]:
    """Each document, named by its file, in order. All are checked now, so that no visitor meets a bad one."""
    if not folder.is_dir():
        raise InputError(f"the catalog {folder} is not a folder")
    files = [path for path in folder.iterdir() if not path.name.startswith((".", "~$"))]  # ~$ is Word's lock file
    texts = [path for path in files if path.suffix.lower() == ".txt"]
    taken = {"readme", *(path.stem.lower() for path in texts)}  # a brochure beside an item's text is no second item
    others = [path for path in files if path.suffix.lower() in DOCUMENT_ENDINGS and path.stem.lower() not in taken]
    paths = sorted(texts + others)
    if not paths:
        raise InputError(f"the catalog {folder} has no .txt file or other document: give it one for each item")
    return [_read(path) for path in paths]


def by_id(catalog: Sequence[CatalogItem]) -> dict[int, CatalogItem]:
    """The items in order. An id comes from the name, so it stays when others come and go, and it fits a 32-bit int."""
    items: dict[int, CatalogItem] = {}
    for item in catalog:
        id = zlib.crc32(item.name.encode("utf-8")) >> 1
        while id in items:  # two files of one name
            id = (id + 1) % 2**31
        items[id] = item
    return items


def _name(host: str) -> str:
    """A host as a browser writes it."""
    try:
        return f"[{ipaddress.IPv6Address(host.strip('[]'))}]"
    except ValueError:
        if re.fullmatch(r"[A-Za-z0-9._-]+", host):
            return host.lower()
    raise InputError(f"{host!r} is not a host: give a name or an address, without a scheme, port or wildcard")


def _read(path: Path) -> CatalogItem:
    text = "\n".join(read_document(path).text.splitlines()).strip("\n")
    check_text(text, MAX_CHARACTERS, str(path))
    return CatalogItem(printable(path.stem), text)

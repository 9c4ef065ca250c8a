"""Row work on cells that hold whole documents."""

from functools import partial

from konkyo.batch.pairs import Settings
from konkyo.batch.work import Columns, Fields, Result, Work
from konkyo.engine import Device


def comparing(settings: Settings, device: Device, threads: int) -> Work[Fields]:
    """The comparison of each pair of documents. A row is a batch by itself."""
    explainer, identity = settings.load(device, threads)

    def finish(rows: list[Fields]) -> list[Result]:
        return [explainer.compare(fields["a"], fields["b"]).to_dict() for fields in rows]

    return Work(["compare", *identity], 0, lambda fields: fields, finish, COLUMNS)


def _passages(relation: str, result: Result) -> str:
    """A line for each row of the comparison that has this relation."""
    joint = " ≠ " if relation == "differs" else " ≒ "
    rows = (row for row in result["rows"] if row["relation"] == relation)
    texts = ([" ".join(span["text"].split()) for span in (row["a"], row["b"]) if span] for row in rows)
    return "\n".join(joint.join(dict.fromkeys(sides)) for sides in texts)


COLUMNS: Columns = {name: partial(_passages, name) for name in ("differs", "only_a", "only_b", "common")}

"""What a user asks of `konkyo-export convert`. It is quick to import, so that a bad request is refused at once."""

from dataclasses import dataclass
from typing import Literal

from konkyo.errors import InputError

Task = Literal["pair", "classifier"]

OWN_OPTIONS = {"pair": ("similar_label", "similar_from", "embedder"), "classifier": ("labels", "boundary", "window")}
KINDS = {"pair": "a model that compares two texts", "classifier": "a classifier of single texts"}


@dataclass(frozen=True)
class Request:
    """The command's options, each None or False unless it was given."""

    task: Task | None = None
    mecab_dictionary: str | None = None
    uncut: bool = False
    similar_label: str | None = None
    similar_from: float | None = None
    embedder: str | None = None
    labels: list[str] | None = None
    boundary: float | None = None
    window: int | None = None

    def given(self, task: str) -> list[str]:
        """The options given that only this task has, as they are typed."""
        return [f"--{name.replace('_', '-')}" for name in OWN_OPTIONS[task] if getattr(self, name) is not None]

    def check(self, task: Task, reason: str) -> None:
        """Refuse the other task's options. `reason` is what settled the task."""
        other = "classifier" if task == "pair" else "pair"
        given = self.given(other)
        if given:
            raise InputError(f"{given[0]} is for {KINDS[other]}, and {reason} means {KINDS[task]}")

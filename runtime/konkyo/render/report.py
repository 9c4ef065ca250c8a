"""Gives a result object its HTML report, without loading the template engine until one is asked for."""

from typing import Literal

Language = Literal["en", "ja"]


class Reportable:
    """A result that has a template named after its class: `Explanation` has templates/explanation.html."""

    __slots__ = ()

    def to_html(self, language: Language = "en") -> str:
        """One self-contained page, to be saved as UTF-8. `language` is that of its headings and labels."""
        from konkyo.render.html import report

        return report(self, language)

    def _repr_html_(self) -> str:
        from konkyo.render.html import report

        return report(self, "en", whole=False)

"""One summary, shown as text or as HTML."""

import textwrap
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any, Self

import pandas as pd

from gnet.output.wording import worded


def _cell(value: Any) -> str:
    if isinstance(value, tuple | list):
        return ", ".join(map(str, value)) or "(none)"
    if isinstance(value, float):
        return f"{value:.2f}" if 100 <= abs(value) < 1e6 else f"{value:.3g}"
    return f"{value:,}" if type(value) is int else str(value)


def _shown(table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({name: [_cell(v) for v in column] for name, column in table.items()})


class Summary(str):
    """Text that a notebook shows as tables."""

    html: str

    @classmethod
    def of(
        cls,
        title: str,
        facts: Mapping[str, Any],
        tables: Mapping[str, pd.DataFrame],
        notes: Sequence[str],
    ) -> Self:
        tables = {name: _shown(table) for name, table in tables.items() if len(table)}
        notes = [worded(note) for note in notes]
        width = max(map(len, facts), default=0)
        text = [title, *(f"  {name:<{width}}  {_cell(value)}" for name, value in facts.items())]
        html = [f"<h4>{escape(title)}</h4><table>"]
        html += [
            f'<tr><th style="text-align:left">{escape(name)}</th>'
            f'<td style="text-align:left">{escape(_cell(value))}</td></tr>'
            for name, value in facts.items()
        ]
        html.append("</table>")
        for name, table in tables.items():
            text += ["", name, textwrap.indent(table.to_string(index=False), "  ")]
            with pd.option_context("display.max_colwidth", None):
                html += [f"<h5>{escape(name)}</h5>", table.to_html(index=False, border=0)]
        if notes:
            text += ["", "Notes", *(f"  - {note}" for note in notes)]
            html += ["<h5>Notes</h5><ul>", *(f"<li>{escape(note)}</li>" for note in notes), "</ul>"]
        summary = cls("\n".join(text))
        summary.html = '<div class="gnet tex2jax_ignore">' + "\n".join(html) + "</div>"
        return summary

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return self.html

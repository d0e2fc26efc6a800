"""Writing HTML, LaTeX and Markdown in which users' text stays text."""

from dichotome.markup.html import environment
from dichotome.markup.latex import LATEX_PREAMBLE, escape_latex, latex_table
from dichotome.markup.markdown import escape_markdown, markdown_table

__all__ = ["LATEX_PREAMBLE", "environment", "escape_latex", "escape_markdown", "latex_table", "markdown_table"]

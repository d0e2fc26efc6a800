"""A comparison as text, Markdown, LaTeX, figures and a page."""

"""Tables as text, JSON, CSV, Markdown and LaTeX. In each, a user's text stays text."""

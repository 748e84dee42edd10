"""Markdown, terminal and HTML views of a review."""

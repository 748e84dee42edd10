"""Lemmata reviews LaTeX mathematics."""

"""Measuring a model on texts with known errors."""

"""Servers on loopback that stand in for the model providers and for GitHub."""

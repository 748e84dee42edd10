"""Bytes to `Paper`: scanner, macros, includes, blocks, numbering, bibliography."""

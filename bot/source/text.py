"""Bytes to text."""

import codecs


def _as_latin_1(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("latin-1"), error.end


codecs.register_error("latin-1", _as_latin_1)


def decode(data: bytes) -> str:
    """UTF-8, with any other byte read as Latin-1, and every line end as a newline."""
    return data.decode("utf-8-sig", "latin-1").replace("\r\n", "\n").replace("\r", "\n")

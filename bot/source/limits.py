"""The largest file that is read into memory."""

from bot.errors import InputError

FILE_BYTES = 20_000_000


def refuse_if_large(path: str, size: int) -> None:
    if size > FILE_BYTES:
        raise InputError(f"{path}: larger than {FILE_BYTES:,} bytes; list it under exclude in lemmata.toml")

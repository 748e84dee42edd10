"""The hashes that name records and decide what is stale."""

import hashlib


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def fingerprint(*parts: str) -> str:
    """128 bits of SHA-256 over a sequence of strings: half the length keeps records small."""
    return sha256("".join(f"{len(part)}:{part}" for part in parts).encode(errors="replace"))[:32]

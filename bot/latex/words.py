"""Long lists of names, written compactly."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())

"""Proofs that rest on each other in a circle."""

import re
from collections import Counter, deque
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from bot.checks.fault import Fault
from bot.latex.paper import Block, Mention, Paper

_RESULT = (
    r"(?:the\s+)?(?:[^\W\d_]+\.?[\s~]*)?(?:\\[a-zA-Z]+\{[^{}]*\}(?:[\s~,]|and\b)+(?:[A-Z]\w+[\s~]*)?){0,4}"
)
# Not "the constant from Theorem 1", which may only borrow a name.
_DEDUCING = "follow|deduc|obtain|get|know|conclud|immediate|clear|ha[sv]|then|now|but|and|so"
_FROM = rf"(?:^|(?<=[,.] )|(?:{_DEDUCING})\w*\s+(?:\w+ly\s+|at\s+once\s+)?)from"
_USED_BEFORE = re.compile(
    rf"\b(?:by|{_FROM}|using|use|apply|applying|via|invok\w+|thanks\s+to|view\s+of|according\s+to|(?:consequence|case)\s+of|combin\w+|nach|aus)\s+{_RESULT}$",
    re.IGNORECASE,
)
_USED_AFTER = re.compile(
    r"[^}]*\}\s+(?:now\s+|then\s+)?(?:implies|gives|shows|yields|tells|guarantees|applies)\b"
)
_ONLY_MENTIONED = re.compile(
    r"\b(?:see|cf|compare|later|will|shall|not|cannot|also|alternativ\w+|similar\w*|analog\w+|as\s+in|proofs?\s+of|(?:used|needed)\s+in|idea|argument|notation)\b|\\(?:footnote|caption|subf)",
    re.IGNORECASE,
)
_INDUCTION = re.compile(r"indu[ck]t|recurs|simultaneous|mutual|minimal\s+counter", re.IGNORECASE)


class _Use(NamedTuple):
    mention: Mention
    plain: bool  # the words leave no doubt that the proof relies on it


Graph = Mapping[str, Mapping[str, _Use]]


def circular_proof(paper: Paper) -> Iterator[Fault]:
    graph = _uses(paper)
    for component in _components(graph):
        inside = {one: {two: use for two, use in graph[one].items() if two in component} for one in component}
        plain = {
            one: {two: use for two, use in uses.items() if use.plain and two != one}
            for one, uses in inside.items()
        }
        sure = next(_components(plain), None)
        circle = _shortest_circle(plain if sure else inside, min(sure or component))
        use = graph[circle[0]][circle[1]]
        names = [paper.by_id[block].name for block in circle]
        yield Fault(
            block=use.mention.block,
            offset=use.mention.offset,
            about=" ".join(sorted(set(circle))),
            title=f"The proof of {names[0]} " + ("rests on itself" if len(circle) == 2 else "is circular"),
            analysis=f"The proof of {names[0]} uses " + ", whose proof uses ".join(names[1:]) + ".",
            fix="Prove one of these without the others, or state the induction that makes this sound.",
            certain=bool(sure),
            severity="major",
        )


def _uses(paper: Paper) -> Graph:
    """For each statement, the statements that its proof cites."""
    proofs = Counter(block.proves for block in paper.blocks)
    inductive = {block.id for block in paper.blocks if block.proves and _INDUCTION.search(block.text)}
    graph: dict[str, dict[str, _Use]] = {}
    for mention in paper.references:
        proof, label = paper.by_id[mention.block], paper.labels.get(mention.name)
        target = paper.by_id[label.block] if label else None
        if not (proof.proves and label and target) or target.kind != "statement" or label.word != target.word:
            continue
        plain = _reliance(proof, mention)
        if plain is None or (target.id == proof.proves and (proof.id in inductive or not plain)):
            continue
        plain &= (
            mention.sure and not proof.guessed and proofs[proof.proves] == 1 and proof.id not in inductive
        )
        # One part of a result may well be used to prove another.
        plain &= "\\item" not in target.text
        uses = graph.setdefault(proof.proves, {})
        if target.id not in uses or (plain and not uses[target.id].plain):
            uses[target.id] = _Use(mention, plain)
    return graph


def _reliance(proof: Block, mention: Mention) -> bool | None:
    """True if the proof plainly uses the result, None if it plainly only mentions it."""
    if mention.command in ("uses", "proves"):
        return True if mention.command == "uses" else None
    window = " ".join(proof.text[max(0, mention.offset - 400) : mention.offset].split())[-120:] + " "
    before = re.split(r"[.;:] (?=[A-Z])", window)[-1]
    if _ONLY_MENTIONED.search(before):
        return None
    return bool(_USED_BEFORE.search(before) or _USED_AFTER.match(proof.text, mention.offset))


def _components(graph: Graph) -> Iterator[set[str]]:
    """The sets of statements that can all be reached from each other (Kosaraju), without recursion."""
    order: list[str] = []
    seen: set[str] = set()
    users: dict[str, list[str]] = {}
    stack: list[tuple[str | None, Iterator[str]]] = [(None, iter(graph))]
    while stack:
        node, rest = stack[-1]
        following = next((other for other in rest if other not in seen), None)
        if following is None:
            stack.pop()
            order += [node] if node else []
            continue
        seen.add(following)
        stack.append((following, iter(graph.get(following, ()))))
        for used in graph.get(following, ()):
            users.setdefault(used, []).append(following)
    for root in reversed(order):
        component, todo = set(), [root]
        while todo:
            if (member := todo.pop()) in seen:
                seen.remove(member)
                component.add(member)
                todo += users.get(member, ())
        if len(component) > 1 or (component and root in graph.get(root, ())):
            yield component


def _shortest_circle(graph: Graph, start: str) -> list[str]:
    came_from: dict[str, str] = {}
    queue = deque([start])
    while start not in came_from:
        node = queue.popleft()
        for used in graph[node]:
            if used not in came_from:
                came_from[used] = node
                queue.append(used)
    circle = [start, came_from[start]]
    while circle[-1] != start:
        circle.append(came_from[circle[-1]])
    return circle[::-1]

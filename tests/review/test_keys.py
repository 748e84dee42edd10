"""No stored review is reused once anything that it rests on has changed."""

from hypothesis import given, settings
from hypothesis import strategies as st

from bot.config import Config
from bot.llm.protocol import Usage
from bot.records.schema import Review
from bot.records.store import Folder, Store
from bot.review.job import Job
from bot.review.plan import Plan
from bot.review.roles import FORMAL
from bot.source.folder import FolderTree

LEMMAS = 5
lemma = st.fixed_dictionaries(
    {
        "claim": st.integers(0, 2),
        "argument": st.integers(0, 2),
        "cites": st.integers(0, LEMMAS - 1),
        "macro": st.booleans(),
    }
)
papers = st.fixed_dictionaries(
    {
        "lemmas": st.lists(lemma, min_size=LEMMAS, max_size=LEMMAS),
        "meaning": st.integers(0, 1),
        "model": st.sampled_from(["anthropic:one", "anthropic:two"]),
        "effort": st.sampled_from(["high", "low"]),
        "wrap": st.sampled_from([" ", "\n", " % remark\n"]),
        "prefix": st.sampled_from(["lem", "l"]),
    }
)


def source(paper):
    text = r"\documentclass{article}\newtheorem{lemma}{Lemma}"
    text += rf"\def\op{{f_{paper['meaning']}}}\begin{{document}}"
    for number, parts in enumerate(paper["lemmas"]):
        label, cited = (f"{{{paper['prefix']}{n}}}" for n in (number, parts["cites"]))
        operator = r"\op" if parts["macro"] else "g"
        claim = f"Claim {number} is ${operator}={parts['claim']}$.".replace(" ", paper["wrap"])
        text += f"\n\\begin{{lemma}}\\label{label}{claim}\\end{{lemma}}"
        text += f"\n\\begin{{proof}}Use {parts['argument']} and \\ref{cited}.\\end{{proof}}"
    return text + "\n\\end{document}"


def rests_on(paper):
    """For each block, all that its review depends on, worked out without the code under test."""

    def statement(number):
        parts = paper["lemmas"][number]
        return number, parts["claim"], paper["meaning"] if parts["macro"] else None

    reader = paper["model"], paper["effort"]
    for number, parts in enumerate(paper["lemmas"]):
        yield reader, statement(number)
        yield reader, statement(number), parts["argument"], statement(parts["cites"])


@settings(max_examples=120)
@given(papers, papers, st.sets(st.sampled_from(["meaning", "model", "effort", "wrap", "prefix", 0, 2, 4])))
def test_exactly_the_blocks_that_an_edit_affects_are_stale(tmp_path_factory, before, other, edits):
    after = {key: other[key] if key in edits else value for key, value in before.items()}
    after["lemmas"] = [(other if n in edits else before)["lemmas"][n] for n in range(LEMMAS)]
    folder = tmp_path_factory.mktemp("paper")
    store = Store(Folder(tmp_path_factory.mktemp("records")))

    def plan(paper):
        (folder / "main.tex").write_text(source(paper))
        tree = FolderTree(folder)
        config = Config(strong_model=paper["model"], effort=paper["effort"])
        return Plan(Job(tree, config, tree, "local/main"), store)

    for task in plan(before).readings():
        store.save(Review(keys=task.keys, role=task.role.name, model="", usage=Usage()))
    edited = plan(after)
    stale = edited.version.stale()
    read = set(rests_on(before))
    assert [FORMAL in stale.get(p, ()) for p in edited.corpus.passages] == [
        facts not in read for facts in rests_on(after)
    ]

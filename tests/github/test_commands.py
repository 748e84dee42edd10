import pytest

from bot.github.commands import Command, commands_in


@pytest.mark.parametrize(
    "body",
    [
        "/lemmata verify Lemma 2",
        "/Lemmata VERIFY Lemma 2",
        "Thanks!\r\n\r\n  /lemmata   verify Lemma 2\r\n",
        "\ufeff/lemmata\u00a0verify: Lemma 2",
        "> an earlier remark\n\n/lemmata verify Lemma 2",
        "```\ncode\n```\n/lemmata verify Lemma 2",
        "```inline``` code\n/lemmata verify Lemma 2",
    ],
)
def test_a_command_is_read_as_people_type_it(body):
    assert commands_in(body) == [Command("verify", "Lemma 2")]


@pytest.mark.parametrize(
    "body",
    [
        "> /lemmata review",
        "```\n/lemmata review\n```",
        "~~~text\r\n/lemmata review",
        "````\n```\n/lemmata review\n```\n````",
        "- ```\n  /lemmata review\n  ```",
        "    /lemmata review",
        "`/lemmata review`",
        "You could try /lemmata review",
        "<!--\n/lemmata review\n-->",
        "<pre>\n/lemmata review\n</pre>",
        "/lemmata/records has it",
    ],
)
def test_a_command_that_is_only_mentioned_is_ignored(body):
    assert commands_in(body) == []


def test_each_command_owns_the_lines_up_to_the_next():
    first, second = commands_in("/lemmata dismiss `f-AB12`, F-cd34: both hold\nsince x > 0\n/lemmata")
    assert first.split_ids() == (["F-ab12", "F-cd34"], "both hold\nsince x > 0")
    assert second.verb == "help"

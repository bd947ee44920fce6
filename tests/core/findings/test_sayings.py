import pytest

from handrail_core.findings.sayings import are_same, is_said_in, read

DIFFERENT = [
    ("Use high effort for debugging", "Use low effort for debugging"),
    ("Always npm, never pnpm", "Always pnpm, never npm"),
    ("Always use npm and never pnpm", "Never use npm and always pnpm"),
    ("Use npm instead of pnpm", "Use pnpm instead of npm"),
    ("Prefer npm over pnpm", "Prefer pnpm over npm"),
    ("Commit after each step", "Don’t commit after each step"),
    ("Commit after each step", "Commit before each step"),
    ("Run the linter before the tests", "Run the tests before the linter"),
    ("Switch from opus to haiku for search", "Switch from haiku to opus for search"),
    ("Turn on plan mode for refactors", "Turn plan mode off for refactors"),
    ("Use subagents for search", "Stop using subagents for search"),
    ("Use subagents for search", "Use fewer subagents for search"),
    ("Run the tests with coverage", "Run the tests without coverage"),
    ("Set the timeout to 30", "Set the timeout to 300"),
    ("Use opus for search", "Use opus for planning and haiku for search"),
    ("Opus for plans and haiku for search", "Haiku for plans and opus for search"),
]
SAME = [
    ("Name the file in the prompt.", "Always mention the files in your prompts!"),
    ("Use high effort for debugging", "For debugging, use high effort."),
    ("Never push to main", "Don't push to main"),
    ("Run the tests before committing", "Run the unit tests before committing"),
]


@pytest.mark.parametrize(("one", "other"), DIFFERENT + SAME)
def test_advice_is_the_same_only_if_nothing_is_replaced_denied_or_swapped(one, other):
    for first, second in ((one, other), (other, one)):
        is_same = (one, other) in SAME
        assert are_same(read(first), read(second)) == is_same
        assert is_said_in(read(first), read(second)) == is_same


def test_a_line_is_found_in_a_longer_passage():
    assert is_said_in(read("Use `uv run`."), read("We are on Python 3.12; use `uv run`. Be brief."))

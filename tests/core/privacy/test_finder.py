import random

from handrail_core.privacy.finder import Finder


def test_it_finds_what_a_look_at_every_place_finds():
    dice, total = random.Random(1), 0

    def word(longest):
        return bytes(dice.choices(b"aek_(.\\\n%", k=dice.randint(1, longest)))

    for _ in range(300):
        phrases = list({word(4): None for _ in range(dice.randint(1, 12))})
        text = b"".join(dice.choice([*phrases, word(3)]) for _ in range(20))[dice.randrange(3) :]
        expected = [
            (phrases.index(text[start:end]), start, end)
            for end in range(len(text) + 1)
            for start in range(max(0, end - 4), end)
            if text[start:end] in phrases
        ]
        assert Finder(phrases).find(text) == expected
        total += len(expected)
    assert total > 5000

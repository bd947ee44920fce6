from types import SimpleNamespace

from handrail_core.steering.savings.report import Balance, Saving, balance


def of(*savings):
    return balance([SimpleNamespace(total=Saving(*one), requests=2) for one in savings])


def test_losses_count_and_unpriced_sessions_are_left_out():
    assert of((100, 3.0), (-10, -1.0), (-5, None), (0, None)) == Balance(2, 1, 2, 8)


def test_the_balance_of_only_unpriced_sessions_is_unknown():
    assert (of((100, None)).usd, of((0, None)).usd) == (None, 0)

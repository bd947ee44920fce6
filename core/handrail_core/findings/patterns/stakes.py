"""One scale for money and time. It orders findings and hides the trivial. It is never shown."""

from handrail_core.base.clock import HOUR, MINUTE

LEAST_DOLLARS, LEAST_SHARE = 1.0, 0.01  # of spend
LEAST_TIME = 15 * MINUTE
DOLLARS_AN_HOUR = 10  # that an agent stands idle
DOLLARS_A_REMARK = 1  # that the user had to stop and type


def stake(dollars: float, lost_ms: int, remarks: int) -> float:
    return dollars + DOLLARS_AN_HOUR * lost_ms / HOUR + DOLLARS_A_REMARK * remarks


def is_trivial(dollars: float | None, spend: float, lost_ms: int, remarks: int) -> bool:
    """What has no price is not known to be cheap."""
    is_cheap = dollars is not None and dollars < max(LEAST_DOLLARS, LEAST_SHARE * spend)
    return is_cheap and lost_ms < LEAST_TIME and not remarks

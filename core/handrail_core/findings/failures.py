"""Why a reflection failed: its status, and what the user is told. No provider's words are kept."""

from collections import Counter

from handrail_core.base.wording import counted

_AGAIN = "Run it again later."
_OTHER_MODEL = "Run it again, or choose a stronger model."

FAILURES = {
    "auth": ("provider_error", "The server refused the key. Set another in Settings."),
    "quota": (
        "provider_error",
        "The account is out of credit, or has reached its spend limit. Add credit or raise the "
        "limit with the provider, or choose another model.",
    ),
    "rate_limited": ("provider_error", f"The server is limiting requests. {_AGAIN}"),
    "server": ("provider_error", f"The server failed. {_AGAIN}"),
    "unreachable": ("provider_error", "The server did not answer. Start it, or check its address."),
    "timeout": ("provider_error", "The model was too slow. Raise reflection.timeout_seconds."),
    "not_found": (
        "provider_error",
        "The server knows no such route or model. Check the model's name, and that the address "
        "ends in /v1.",
    ),
    "unsupported": (
        "provider_error",
        "The server did not take a chat request with JSON-schema output. Check its address, or "
        "choose another model.",
    ),
    "context_too_small": (
        "provider_error",
        "The model's context is too small. Give it 16,384 tokens or more.",
    ),
    "agent_failed": (
        "provider_error",
        "The agent gave no answer. Start it once yourself, and check its sign-in and version.",
    ),
    "plan_limit": (
        "provider_error",
        "The agent has reached a limit of its plan. Run it again once that resets.",
    ),
    "refused": ("invalid", "The model declined to answer. Choose another model."),
    "truncated": ("invalid", f"The reply was cut off. {_OTHER_MODEL}"),
    "invalid_shape": ("invalid", f"The reply was not in the form asked for. {_OTHER_MODEL}"),
    "unknown_source": ("invalid", f"The findings cited tasks that were not sent. {_OTHER_MODEL}"),
    "ungrounded": ("invalid", f"The findings held claims that are not in the data. {_OTHER_MODEL}"),
    "unsafe": ("invalid", f"The findings held links or risky commands. {_OTHER_MODEL}"),
    "stopped": ("aborted", "It was stopped before the reply came. Run it again."),
    "lease_lost": ("aborted", "It was held up too long, perhaps by sleep. Run it again."),
}

# Why one finding was dropped: the failure of a run that has no other, and the words for it.
DROPPED = {
    "invalid_shape": ("invalid_shape", "did not have the form asked for"),
    "unknown_source": ("unknown_source", "cited a task that was not sent"),
    "figure": ("ungrounded", "gave a figure that is not in the data"),
    "quotation": ("ungrounded", "quoted words that are not in the data"),
    "comparison": ("ungrounded", "compared models on too few requests"),
    "promise": ("ungrounded", "promised a saving that nobody measured"),
    "blameless": ("ungrounded", "blamed a prompt that answered a question or that the agent wrote"),
    "unsafe": ("unsafe", "held a link, a risky command or an order from an excerpt"),
    "repeat": ("invalid_shape", "repeated another"),
    "surplus": ("invalid_shape", "came after the first three"),
}


def of_dropped(reasons: list[str]) -> str:
    """A sentence, or nothing if none was."""
    counts = Counter(reasons).items()
    why = [f"{counted(count, 'finding')} that {DROPPED[reason][1]}" for reason, count in counts]
    return f"Dropped {', and '.join(why)}." if why else ""

"""Copilot CLI's token counts.

Recent versions log each request. Older ones log a reply's output with it, and the rest only as
totals for each model when the program ends. Those totals carry on across resumes.
"""

from collections.abc import Iterator

from msgspec import Struct, structs

from handrail_core.contracts.records import Request
from handrail_core.history import fields
from handrail_core.history.fields import Count
from handrail_core.history.moment import Moment


class Accounting(Struct, gc=False, rename="camel"):
    source_session_id: str = ""
    sequence: int = 0
    usage_id: str = ""


class Usage(Struct, gc=False, rename="camel"):
    model: str | None = None
    input_tokens: Count = 0  # with those read from the cache and written to it
    output_tokens: Count = 0
    cache_read_tokens: Count = 0
    cache_write_tokens: Count = 0
    reasoning_tokens: Count = None
    reasoning_effort: str | None = None
    interaction_type: str | None = None
    accounting: Accounting | None = None

    def counts(self) -> list[int]:
        """In the order of a request's fields."""
        read, written = self.cache_read_tokens or 0, self.cache_write_tokens or 0
        fresh = max(0, (self.input_tokens or 0) - read - written)
        return [fresh, self.output_tokens or 0, read, written]

    def request(self, key: str, here: Moment, **details: object) -> Request:
        model = self.model or fields.UNKNOWN_MODEL
        return here.request(key, model, *self.counts(), reasoning=self.reasoning_tokens, **details)


class Totals(Struct):
    """For a log with no rows of usage."""

    replies: list[Request] = []  # since the program started
    shared_out: dict[str, list[int]] = {}  # by model

    def close(self, key: str, model: str, usage: Usage, here: Moment) -> Iterator[Request]:
        """Gives each of the model's replies an even share of what its totals have gained."""
        total, before = usage.counts(), self.shared_out.get(model, [0, 0, 0, 0])
        gained = [now - then for now, then in zip(total, before, strict=True)]
        gained, self.shared_out[model] = total if min(gained) < 0 else gained, total
        replies = [one for one in self.replies if one.model in (model, fields.UNKNOWN_MODEL)]
        self.replies = [
            one for one in self.replies if one.model not in (model, fields.UNKNOWN_MODEL)
        ]
        if not any(gained):
            return
        replies = replies or [here.request(f"{key}:{model}", model, 0, 0)]
        gained[1] = max(0, gained[1] - sum(reply.output for reply in replies))
        for place, reply in enumerate(replies):
            fresh, output, read, written = ((n + place) // len(replies) for n in gained)
            shares = {"input": fresh, "cache_read": read, "cache_write": written}
            whole = {"model": model, "output": reply.output + output, "final": True}
            yield structs.replace(reply, share_of=len(replies), **shares, **whole)

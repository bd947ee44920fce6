"""What a request costs at API prices. An unknown model has no price, never a neighbour's."""

import os
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from handrail_core.base.clock import MINUTE
from handrail_core.settings.quick import Price

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, ModelPrice

_SLOT = 30 * MINUTE  # off-peak prices start and end on the half hour
# Users name these themselves, as in `ollama-local` or `my_vllm`.
_LOCAL_PROVIDER = r"ollama|lm[-_ ]?studio|llama[-_. ]?(?:cpp|server|swap)|vllm|^(local|oss)$"


class Billed(Protocol):
    at: int
    provider: str
    model: str
    tier: str
    input: int
    output: int
    cache_read: int
    cache_write: int
    cache_write_1h: int


class Rates(Struct, frozen=True):
    """Dollars per token."""

    input: float
    output: float
    cache_read: float
    cache_write: float
    cache_write_1h: float
    per_request: float = 0

    def cost(self, request: Billed) -> float:
        long_lived = min(request.cache_write_1h, request.cache_write)
        return (
            self.input * request.input
            + self.output * request.output
            + self.cache_read * request.cache_read
            + self.cache_write * (request.cache_write - long_lived)
            + self.cache_write_1h * long_lived
            + self.per_request
        )


class _Tariff(Struct):
    """Rates by prompt size: past a threshold, the next rates apply to the whole request."""

    thresholds: list[int]
    rates: list[Rates]

    def of(self, request: Billed) -> Rates:
        prompt = request.input + request.cache_read + request.cache_write
        return self.rates[bisect_left(self.thresholds, prompt)]


class PriceTable:
    def __init__(self, own: Iterable[Price]) -> None:
        self._own = {price.model.lower(): _own_tariff(price) for price in own}
        self._by_slot: Callable[[str, str, str, int], _Tariff | None] = cache(self._look_up)
        self._by_price: dict[tuple[object, ...], _Tariff] = {}

    def version(self) -> str:
        """Changes whenever a stored cost might. It does not load the slow library."""
        library = find_spec("genai_prices")
        assert library
        assert library.origin
        return f"{os.stat(library.origin).st_mtime_ns} {sorted(self._own.items())}"

    def cost(self, request: Billed) -> float | None:
        rates = self.rates(request)
        return None if rates is None else rates.cost(request)

    def rates(self, request: Billed) -> Rates | None:
        tariff = self._by_slot(request.provider, request.model, request.tier, request.at // _SLOT)
        return None if tariff is None else tariff.of(request)

    def _look_up(self, provider: str, model: str, tier: str, slot: int) -> _Tariff | None:
        if own := self._own.get(model.lower()):
            return own
        if (listing := _listing(provider.lower(), model)) is None:
            return None
        if slot and not tier and not isinstance(listing.prices, list):  # the same at all times
            return self._by_slot(provider, model, tier, 0)
        context = {"speed": tier, "service_tier": tier, "processing": tier} if tier else None
        price = listing.get_prices(datetime.fromtimestamp(slot * _SLOT / 1000, UTC), context)
        name = (*vars(price), *map(id, vars(price).values()))  # the listing keeps them alive
        if name not in self._by_price:
            self._by_price[name] = _listed_tariff(price)
        return self._by_price[name]


@cache
def _listing(provider: str, model: str) -> "ModelInfo | None":
    from genai_prices import Usage, calc_price

    if not model or re.search(_LOCAL_PROVIDER, provider):
        return None
    # A gateway's or a subscription's own name is often unlisted, while the model's maker is.
    providers: list[str | None] = [provider, None] if provider else [None]
    providers += ["aws"] * ("anthropic." in model) + ["openrouter"] * ("/" in model)
    providers += ["zai"] * model.lower().startswith("glm-")  # its maker has two lists
    for candidate in providers:
        try:
            return calc_price(Usage(input_tokens=0), model, provider_id=candidate).model
        except LookupError:
            continue
    return None


def _listed_tariff(price: "ModelPrice") -> _Tariff:
    from genai_prices.types import TieredPrices

    tiered = [value for value in vars(price).values() if isinstance(value, TieredPrices)]
    thresholds = sorted({tier.start for value in tiered for tier in value.tiers})
    return _Tariff(thresholds, [_rates(price, start + 1) for start in (0, *thresholds)])


def _rates(price: "ModelPrice", prompt: int) -> Rates:
    """The library takes 145 µs a request, so it is asked for the price of each bucket once."""
    from genai_prices import Usage

    def total(**tokens: int) -> float:
        return float(price.calc_price(Usage(**tokens))["total_price"] - fee)

    fee = price.calc_price(Usage(input_tokens=0))["total_price"]
    written = {"input_tokens": prompt, "cache_write_tokens": prompt}
    return Rates(
        input=total(input_tokens=prompt) / prompt,
        output=(total(input_tokens=prompt, output_tokens=prompt) - total(input_tokens=prompt))
        / prompt,
        cache_read=total(input_tokens=prompt, cache_read_tokens=prompt) / prompt,
        cache_write=total(**written) / prompt,
        cache_write_1h=total(**written, cache_write_1h_tokens=prompt) / prompt,
        per_request=float(fee),
    )


def _own_tariff(price: Price) -> _Tariff:
    read = price.input if price.cache_read is None else price.cache_read
    write = price.input if price.cache_write is None else price.cache_write
    per_million = (price.input, price.output, read, write, write)
    return _Tariff([], [Rates(*(rate / 1e6 for rate in per_million))])

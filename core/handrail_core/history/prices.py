"""What a request costs at API prices. An unknown model has no price, never a neighbour's."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from functools import cache
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct, structs

from handrail_core.base.clock import MINUTE
from handrail_core.history import price_list
from handrail_core.settings.quick import Price

if TYPE_CHECKING:
    from genai_prices.types import ModelPrice

_SLOT = 30 * MINUTE  # off-peak prices start and end on the half hour
_RULES = 2  # raised whenever this code would price a stored request differently
_REGION_FACTORS = {"us": 1.1}  # Anthropic's, on every kind of token; the table lacks it
# A model that lists no price for one of these is served and billed as standard.
_ORDINARY_TIERS = ("", "priority", "flex", "batch", "default", "auto", "scale", "on_demand")


class Billed(Protocol):
    at: int
    provider: str
    model: str
    tier: str
    region: str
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

    def times(self, factor: float) -> "Rates":
        return Rates(*(rate * factor for rate in structs.astuple(self)))


class _Tariff(Struct):
    """Rates by prompt size: past a threshold, the next rates apply to the whole request."""

    thresholds: list[int]
    rates: list[Rates]

    def of(self, request: Billed) -> Rates:
        prompt = request.input + request.cache_read + request.cache_write
        return self.rates[bisect_left(self.thresholds, prompt)]


class PriceTable:
    def __init__(self, own: Iterable[Price]) -> None:
        self._own = {price.model.strip().lower(): price for price in own}
        self._stamp = price_list.stamp()
        self._by_slot: Callable[[str, str, str, int], _Tariff | None] = cache(self._look_up)
        self._by_price: dict[tuple[object, ...], tuple[_Tariff, ModelPrice]] = {}

    def version(self) -> str:
        """Changes whenever a stored cost might. It does not load the slow library."""
        return f"{_RULES} {self._stamp} {sorted(self._own.items())}"

    def cost(self, request: Billed) -> float | None:
        rates = self.rates(request)
        return None if rates is None else rates.cost(request)

    def rates(self, request: Billed) -> Rates | None:
        tariff = self._by_slot(request.provider, request.model, request.tier, request.at // _SLOT)
        if tariff is None:
            return None
        rates = tariff.of(request)
        return rates.times(_REGION_FACTORS.get(request.region, 1)) if request.region else rates

    def _look_up(self, provider: str, model: str, tier: str, slot: int) -> _Tariff | None:
        own = self._own.get(model.lower())
        if (listing := price_list.listing(self._stamp, provider, model)) is None:
            return own and _Tariff([], [_flat_rates(own)])
        if slot and not tier and not isinstance(listing.prices, list):  # the same at all times
            return self._by_slot(provider, model, tier, 0)
        at = datetime.fromtimestamp(slot * _SLOT / 1000, UTC)
        context = {"speed": tier, "service_tier": tier, "processing": tier} if tier else None
        standard, listed = (self._tariff(listing.get_prices(at, one)) for one in (None, context))
        if own:
            rates = [_in_proportion(own, one, standard.rates[0]) for one in listed.rates]
            return _Tariff(listed.thresholds, rates)
        return listed if tier in _ORDINARY_TIERS or listed != standard else None

    def _tariff(self, price: "ModelPrice") -> _Tariff:
        name = (*vars(price), *map(id, vars(price).values()))
        if name not in self._by_price:  # the price is kept too, so that those ids stay taken
            self._by_price[name] = _listed_tariff(price), price
        return self._by_price[name][0]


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


def _flat_rates(own: Price) -> Rates:
    read = own.input if own.cache_read is None else own.cache_read
    write = own.input if own.cache_write is None else own.cache_write
    return Rates(*(rate / 1e6 for rate in (own.input, own.output, read, write, write)))


def _in_proportion(own: Price, listed: Rates, standard: Rates) -> Rates:
    """The user's rates replace the standard ones, and surcharges keep their proportion."""

    def rate(given: float | None, its: float, usual: float) -> float:
        if given is None:
            return its if own.input else 0  # free input is free from the cache too
        return given / 1e6 * (its / usual if usual else 1)

    return Rates(
        rate(own.input, listed.input, standard.input),
        rate(own.output, listed.output, standard.output),
        rate(own.cache_read, listed.cache_read, standard.cache_read),
        rate(own.cache_write, listed.cache_write, standard.cache_write),
        rate(own.cache_write, listed.cache_write_1h, standard.cache_write),
    )

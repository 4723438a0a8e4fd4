"""What tokens cost."""

import re

from agency.errors import InputError
from agency.models.catalog import listed_price
from agency.settings import Settings

SETTING = "AGENCY_PRICES"
_AMOUNT = r"\s*\$?(\d+\.?\d*|\.\d+)\s*"
_ENTRY = re.compile(rf"\s*(\w+:[^=]+?)\s*={_AMOUNT}/{_AMOUNT}")


def cost(model: str, input_tokens: int, output_tokens: int, settings: Settings) -> float | None:
    """US dollars, or None when the model's price is unknown."""
    price = stated_prices(settings).get(model) or listed_price(model)
    if price is None:
        return 0.0 if model.startswith(("local:", "ollama:")) else None
    return (input_tokens * price[0] + output_tokens * price[1]) / 1_000_000


def stated_prices(settings: Settings) -> dict[str, tuple[float, float]]:
    prices = {}
    for entry in filter(str.strip, settings.get(SETTING).split(",")):
        match = _ENTRY.fullmatch(entry)
        if not match:
            raise InputError(
                f"Cannot read {entry.strip()!r} in {SETTING}. Write provider:name=INPUT/OUTPUT, in dollars "
                f"for a million tokens, with commas between models, in {settings.origin(SETTING)}."
            )
        prices[match[1]] = (float(match[2]), float(match[3]))
    return prices

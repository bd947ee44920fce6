"""The servers that speak System One, and the one that the user chose."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from handrail_core.settings.model import Classifier

BUILTIN = "builtin"
KEY_SETTING = "classifier.api_key"
WILL_SEE = (
    "will see excerpts of your prompts, skill descriptions, commands that the guard does not know, "
    "edited code, repeated tool calls with their output, what an agent asks to have checked or "
    "dispatched, its tools' descriptions and, with history folding on, its older replies. "
    "Secrets are removed; names, customer data and code are not. Excluded projects send nothing."
)


class Provider(NamedTuple):
    title: str
    base_url: str = ""
    model: str = ""  # a suggestion
    key_variable: str = ""  # only hosted services have one
    since: str = ""  # the first version with System One, for a server that users run
    listing: str = "/models"


PROVIDERS = {
    "llamacpp": Provider("llama.cpp", "http://127.0.0.1:8080/v1", since="0.6"),
    "ollama": Provider("Ollama", "http://127.0.0.1:11434/v1", "nimble", since="0.35"),
    "lmstudio": Provider("LM Studio", "http://127.0.0.1:1234/v1", since="0.4.26"),
    "typesafe": Provider(
        "TypeSafe", "https://api.typesafe.ai/v1", "jev-latest", "TYPESAFE_API_KEY"
    ),
    "openrouter": Provider(
        "OpenRouter",
        "https://openrouter.ai/api/v1",
        "~typesafe/jev-latest",
        "OPENROUTER_API_KEY",
        listing="/models?output_modalities=decisions",
    ),
    "vercel": Provider(
        "Vercel AI Gateway",
        "https://ai-gateway.vercel.sh/typesafe/v1",
        "typesafe-ai/jev",
        "AI_GATEWAY_API_KEY",
    ),
    "opencode": Provider(
        "OpenCode Zen", "https://opencode.ai/zen/v1", "jev-1.13", "OPENCODE_API_KEY"
    ),
    "custom": Provider("Custom endpoint"),
}


def address(provider: str, base_url: str) -> str:
    return base_url or (PROVIDERS[provider].base_url if provider in PROVIDERS else "")


def label(model: str, base_url: str) -> str:
    """As the setting `classifier.verified` names a model."""
    return f"{model} at {base_url}"


def is_named(chosen: "Classifier") -> bool:
    """Whether it is a System One model."""
    return chosen.provider != BUILTIN and bool(chosen.model)


def is_verified(chosen: "Classifier") -> bool:
    """Whether the chosen model, at its present address, passed the check at set-up."""
    present = label(chosen.model, address(chosen.provider, chosen.base_url))
    return chosen.provider in PROVIDERS and chosen.verified == present

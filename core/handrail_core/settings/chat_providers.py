"""The providers that a chat model's name can begin with, as in `ollama/MODEL`."""

from typing import NamedTuple

from handrail_core.base.errors import SettingsError

AGENT = "agent"


class Listing(NamedTuple):
    title: str
    api: str  # the file in models/chat that speaks it
    address: str = ""  # used unless the user names another
    key_variable: str = ""  # set if it needs a key: where people usually keep one
    is_self_hosted: bool = False


LISTINGS = {
    "openai-compatible": Listing("OpenAI-compatible server", "compatible", is_self_hosted=True),
    "anthropic": Listing(
        "Anthropic", "anthropic", "https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"
    ),
    "openai": Listing("OpenAI", "openai", "https://api.openai.com/v1", "OPENAI_API_KEY"),
    "gemini": Listing(
        "Gemini", "gemini", "https://generativelanguage.googleapis.com/v1", "GEMINI_API_KEY"
    ),
    "openrouter": Listing(
        "OpenRouter", "openrouter", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"
    ),
    "ollama": Listing("Ollama", "ollama", "http://127.0.0.1:11434", is_self_hosted=True),
    "llamacpp": Listing("llama.cpp", "compatible", "http://127.0.0.1:8080/v1", is_self_hosted=True),
    "lmstudio": Listing("LM Studio", "compatible", "http://127.0.0.1:1234/v1", is_self_hosted=True),
    AGENT: Listing("Your own agent", "agent"),
}


def listing(name: str) -> Listing:
    if name not in LISTINGS:
        raise SettingsError(f"There is no provider named {name!r}. Use: {', '.join(LISTINGS)}.")
    return LISTINGS[name]

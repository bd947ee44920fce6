"""The fields by which each family of models takes a level of effort."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from handrail_core.models.classifier.questions import LEVELS, Level
from handrail_core.steering.savings import model_ids, upstreams


class Dialect(NamedTuple):
    family: str
    since: float  # the first version that speaks it
    routes: str
    fields: Mapping[str, Any]  # a tuple holds the values for low, medium and high
    hosts: str = ""  # if only at these
    named: str = ""  # if only for ids that match


CHAT, NESTED, OUTPUT = "reasoning_effort", "reasoning.effort", "output_config.effort"
THINKING, GEMINI = "thinking.type", "generationConfig.thinkingConfig.thinking"

LOW_HIGH = ("low", "medium", "high")
LOW_XHIGH = ("low", "medium", "xhigh")
LOW_MAX = ("low", "medium", "max")
NONE_HIGH = ("none", "medium", "high")
NO_MEDIUM = ("low", "high", "max")
OFF_ON = ("disabled", "enabled", "enabled")
FALSE_TRUE = (False, True, True)

NO_SAMPLING = {"temperature": None, "top_p": None}  # refused as soon as the model reasons
NO_BUDGET = {"thinking_budget": None}
ALWAYS_THINKS = r"-preview|-thinking|qwen3\.8-2\.4t|qwen3\.7-max-2026-05-17"
OLLAMA_THINKS = (
    r"^(?!.*(?:coder|instruct|embed))"
    r".*(?:qwen3|gpt-oss|deepseek-(?:r1|v3\.|v4)|glm-(?:4\.[5-9]|5)|gemma4|magistral|thinking)"
)

# The first row that fits decides. One without fields leaves the model alone.
DIALECTS = (
    Dialect("claude", 4.5, "messages", {OUTPUT: LOW_HIGH}, named="opus"),
    Dialect("claude", 4.6, "messages", {OUTPUT: LOW_HIGH}, named="sonnet|fable|mythos"),
    Dialect("claude", 5.5, "messages", {OUTPUT: LOW_HIGH}, named="haiku"),
    #
    Dialect("gpt", 5.4, "chat", {NESTED: LOW_HIGH} | NO_SAMPLING, "openrouter"),
    Dialect("gpt", 5.4, "chat", {}),  # see `refuses_effort`
    Dialect("gpt", 5, "chat", {CHAT: LOW_HIGH} | NO_SAMPLING),
    Dialect("gpt", 5, "responses", {NESTED: LOW_HIGH} | NO_SAMPLING),
    Dialect("o", 1, "chat", {CHAT: LOW_HIGH} | NO_SAMPLING),
    Dialect("o", 1, "responses", {NESTED: LOW_HIGH} | NO_SAMPLING),
    #
    Dialect("glm", 5.3, "chat", {CHAT: NO_MEDIUM, "thinking": None}, "go"),
    Dialect("glm", 5.2, "chat", {CHAT: ("minimal", "high", "max"), "thinking": None}, "go"),
    Dialect("glm", 5.3, "chat messages", {THINKING: "enabled", CHAT: NO_MEDIUM}),
    Dialect("glm", 5.2, "chat messages", {THINKING: OFF_ON, CHAT: (None, "high", "max")}),
    #
    Dialect("mimo", 2.5, "chat", {NESTED: NONE_HIGH}, "openrouter"),
    Dialect("mimo", 2.5, "chat", {CHAT: NONE_HIGH}, "go"),
    Dialect("mimo", 2.5, "chat", {"enable_thinking": FALSE_TRUE}, "alibaba"),
    Dialect("mimo", 2.5, "chat messages", {THINKING: OFF_ON}),
    Dialect("mimo", 2.5, "responses", {NESTED: NONE_HIGH}),
    #
    Dialect("gemini", 3, "chat", {CHAT: ("low", "high", "high")}, named=r"-3(\.0)?-pro"),
    Dialect("gemini", 3, "chat", {CHAT: LOW_HIGH}),
    Dialect(
        "gemini",
        3,
        "gemini",
        {f"{GEMINI}Level": ("low", "high", "high"), f"{GEMINI}Budget": None},
        named=r"-3(\.0)?-pro",
    ),
    Dialect("gemini", 3, "gemini", {f"{GEMINI}Level": LOW_HIGH, f"{GEMINI}Budget": None}),
    #
    Dialect("qwen", 3.8, "chat", {CHAT: LOW_XHIGH} | NO_BUDGET, named=ALWAYS_THINKS),
    Dialect("qwen", 3.8, "responses", {NESTED: LOW_XHIGH}, named=ALWAYS_THINKS),
    Dialect("qwen", 3.8, "messages", {OUTPUT: LOW_XHIGH}, named=ALWAYS_THINKS),
    Dialect("qwen", 0, "chat", {}, named=ALWAYS_THINKS),
    Dialect(
        "qwen",
        3.8,
        "chat",
        {"enable_thinking": FALSE_TRUE, CHAT: (None, "medium", "xhigh")} | NO_BUDGET,
    ),
    Dialect("qwen", 3.8, "responses", {NESTED: ("none", "medium", "xhigh")}),
    Dialect("qwen", 3.8, "messages", {THINKING: OFF_ON, OUTPUT: (None, "medium", "xhigh")}),
    Dialect("qwen", 3.5, "chat", {"enable_thinking": FALSE_TRUE}),
    Dialect(
        "qwen", 0, "chat", {"enable_thinking": FALSE_TRUE}, named="qwen3?-(plus|max|turbo|flash)"
    ),
    #
    Dialect("kimi", 3, "chat", {CHAT: NO_MEDIUM, "thinking": None}),
    Dialect("kimi", 3, "responses", {NESTED: NO_MEDIUM, "thinking": None}),
    Dialect("kimi", 3, "messages", {OUTPUT: NO_MEDIUM, "thinking": None}),
    Dialect("kimi", 2.7, "chat messages", {}),  # it always thinks, and has no levels
    Dialect("kimi", 2.6, "chat messages", {THINKING: OFF_ON}),
    #
    Dialect("grok", 4.6, "chat", {NESTED: LOW_XHIGH}, "openrouter"),
    Dialect("grok", 4.6, "chat", {CHAT: LOW_XHIGH}),
    Dialect("grok", 4.6, "responses", {NESTED: LOW_XHIGH}),
    Dialect("grok", 4.5, "chat", {NESTED: LOW_HIGH}, "openrouter"),
    Dialect("grok", 4.5, "chat", {CHAT: LOW_HIGH}),
    Dialect("grok", 4.5, "responses", {NESTED: LOW_HIGH}),
    Dialect("grok", 4.3, "chat", {NESTED: NONE_HIGH}, "openrouter"),
    Dialect("grok", 4.3, "chat", {CHAT: NONE_HIGH}),
    Dialect("grok", 4.3, "responses", {NESTED: NONE_HIGH}),
    #
    Dialect("minimax", 3, "chat", {NESTED: LOW_MAX}, "openrouter"),
    Dialect("minimax", 3, "responses", {NESTED: LOW_MAX}),
    Dialect("minimax", 3.1, "chat", {CHAT: LOW_MAX}),
    Dialect("minimax", 3.1, "messages", {OUTPUT: LOW_MAX}),
    Dialect("minimax", 3, "chat messages", {THINKING: "adaptive"}),  # off gives empty replies
    #
    Dialect(
        "llama.cpp", 0, "chat", {CHAT: LOW_HIGH, "chat_template_kwargs.enable_thinking": FALSE_TRUE}
    ),
    Dialect("ollama", 0, "chat", {CHAT: LOW_HIGH}, named=OLLAMA_THINKS),  # others answer 400
)

_SAYS_HOW_HARD = re.compile(
    r"(?:effort|(?:^|\.|enable)(?:think|thinking|reasoning)|budgettokens"
    r"|(?:thinking|reasoning)\.?(?:type|level|mode|budget|enabled|maxtokens))$"
)
_UNSET = (None, "", "default", "auto")


def fields(model: str, route: str, url: str, level: Level) -> dict[str, Any]:
    """By dotted path in the request's body; None removes one. Empty for an unknown model."""
    name = model_ids.bare(model or url.partition("/models/")[2].partition(":")[0])
    host = upstreams.kind(url, model)
    family, version = (host, 0.0) if host in upstreams.RUNTIMES else model_ids.read(name)
    for row in DIALECTS:
        if (
            row.family == family
            and row.since <= version
            and route in row.routes.split()
            and row.hosts in ("", host)
            and re.search(row.named, name)
        ):
            return {path: _at(level, value) for path, value in row.fields.items()}
    return {}


def refuses_effort(model: str, route: str, url: str) -> bool:
    """From GPT-5.4 on, Chat Completions takes no effort beside tools, by any lever.

    https://github.com/openai/openai-openapi/issues/541. OpenRouter uses another route itself.
    """
    family, version = model_ids.read(model_ids.bare(model))
    is_affected = route == "chat" and family == "gpt" and version >= 5.4
    return is_affected and upstreams.kind(url, model) != "openrouter"


def is_chosen(body: Mapping[str, Any]) -> bool:
    """Whether the body already says how hard to think."""
    waiting: list[tuple[str, str, Any]] = [("", "", body)]  # each value, after its last two keys
    while waiting:
        outer, key, value = waiting.pop()
        if isinstance(value, Mapping):
            waiting += [(key, re.sub("[_-]", "", name).lower(), value[name]) for name in value]
        elif isinstance(value, list):
            waiting += [(outer, key, inner) for inner in value]
        elif value not in _UNSET and _SAYS_HOW_HARD.search(f"{outer}.{key}"):
            return True
    return False


def _at(level: Level, value: Any) -> Any:
    return value[LEVELS.index(level)] if isinstance(value, tuple) else value

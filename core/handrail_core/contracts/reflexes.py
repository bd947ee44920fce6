"""Every reflex, declared once. Its setting, its record, its row in the window and its docs follow.

Its handlers are in the module of `steering` that has its name. One that rewrites requests is a
stage of the planner in `steering.savings` instead.
"""

from typing import Literal, NamedTuple


class Reflex(NamedTuple):
    name: str  # of its switch in the settings
    title: str
    description: str
    needs: str = "Nothing"
    requires: Literal["", "classifier", "checker", "system_one"] = ""  # see runtime/switches.py
    check: str = ""  # its question, where a chat model can answer that
    without_model: str = ""  # what it still does while it lacks what it requires
    default: bool = True
    follows_classifier: bool = False  # if left out of the settings, it is on with a verified one
    rewrites: bool = False  # model requests, so it works only where the adapter has a lever

    @property
    def in_sentence(self) -> str:
        return self.title.lower() if self.rewrites else f"the {self.name.replace('_', ' ')} reflex"


_MODEL = "A System One model"

# In the order in which they are shown, and in which they run.
ALL = (
    EDIT_CHECK := Reflex(
        "edit_check",
        "Edit checks",
        "Tells the agent when its edit breaks a file's syntax or, with a model to check it, adds "
        "a bug.",
        needs="Nothing for syntax errors; a System One model or chat checks to look for bugs",
        requires="checker",
        check="bug",
        without_model="syntax only",
    ),
    LOOPS := Reflex(
        "loops",
        "Stuck loops",
        "Nudges an agent that repeats a call and gets no further.",
        needs="Nothing for exact repeats; a System One model or chat checks if the output varies",
        requires="checker",
        check="stuck",
        without_model="exact repeats only",
    ),
    SKILLS := Reflex(
        "skills",
        "Skill suggestions",
        "Names the skills that fit a first prompt, and an unread AGENTS.md.",
        needs="Nothing for skills that the prompt names; either model for others",
    ),
    COMPACTION_GUIDANCE := Reflex(
        "compaction_guidance",
        "Compaction guidance",
        "Tells the agent which facts its summary must keep.",
    ),
    COMPLEXITY := Reflex(
        "complexity",
        "Task complexity",
        "Judges each prompt, so that only harder tasks get the extra checks.",
        needs="Nothing for its rules; either model judges more prompts",
    ),
    CONFIDENCE := Reflex(
        "confidence",
        "Confidence tool",
        "Lets the agent have its reasoning checked against your task.",
        needs=f"{_MODEL} or chat checks",
        requires="checker",
        check="sound",
    ),
    SECOND_OPINION := Reflex(
        "second_opinion",
        "Second opinion",
        "May ask you about a command that the guard's rules do not know.",
        needs=_MODEL,
        requires="system_one",
    ),
    EFFORT := Reflex(
        "effort",
        "Dynamic effort",
        "Sets reasoning effort from the task. Your own choice always wins.",
        needs="Any classifier",
        default=False,
        follows_classifier=True,
        rewrites=True,
    ),
    FOLD_HISTORY := Reflex(
        "fold_history",
        "History folding",
        "Leaves old tool output, written text and thinking out of long conversations, when that "
        "costs less. The agent may have to read a file again.",
        needs="Nothing; a System One model folds more",
        default=False,
        rewrites=True,
    ),
    CACHE_LIFETIMES := Reflex(
        "cache_lifetimes",
        "Cache lifetimes",
        "Has a conversation's start cached for an hour, and the rest for five minutes, which is "
        "cheaper to write. A long pause costs more. The model is sent the same text.",
        default=False,
        rewrites=True,
    ),
    TOOL_EXPOSURE := Reflex(
        "tool_exposure",
        "Tool exposure",
        "Leaves out tools that the first prompt does not call for. The agent can ask for them "
        "back.",
        needs="A System One model, or the built-in one",
        requires="classifier",
        default=False,
        follows_classifier=True,
        rewrites=True,
    ),
    DISPATCH := Reflex(
        "dispatch",
        "Tool dispatch",
        "Lets the agent have the classifier pick a tool. Pi and OpenCode v2 only.",
        default=False,
        follows_classifier=True,
        needs=_MODEL,
        requires="system_one",
        rewrites=True,
    ),
)
BY_NAME = {reflex.name: reflex for reflex in ALL}

OUTPUT_CAP = (
    "Lets dynamic effort cap a reply at 8,192 tokens on a task that a System One model calls "
    "easy. It saves only by cutting off a reply that you have paid for."
)

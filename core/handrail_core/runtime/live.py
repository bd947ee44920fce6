"""What only the running app has: the open sessions, and the features that follow them."""

from collections.abc import Mapping, Sequence
from typing import Any

from handrail_core import agents
from handrail_core.agents.calls import outlines, payloads
from handrail_core.contracts.events import Decision, Event, Origin, Prompt
from handrail_core.rewind.keeper import Keeper
from handrail_core.runtime import chat_checks, limits, status_line
from handrail_core.sessions.roster import Roster
from handrail_core.sessions.session import Session, Sessions
from handrail_core.steering import confidence, second_opinion, visited
from handrail_core.steering.advisor import Advisor
from handrail_core.steering.context import Context
from handrail_core.steering.faults import contained, reported
from handrail_core.steering.later import Checker
from handrail_core.steering.savings import dispatch, exposure, planner, relevance

_SERVED = {"request": "Request rewriting", "rejected": "Request rewriting"}


class Live:
    """One for the app. Any thread may call it, and it never raises."""

    def __init__(self) -> None:
        self.sessions = Sessions()
        self.roster = Roster(self.sessions, agents.signs)
        self.keeper = Keeper()
        self._checker = Checker(chat_checks.answer)
        self.judge = relevance.Judge(self._checker)
        self.limits = limits.Watch()
        self._advisor = Advisor()

    def advise(self, event: Event, guarded: Decision, started: float) -> Decision:
        """The guard's decision, with what the reflexes add to it."""
        with contained(event.origin.agent, "Limit warnings"):
            guarded = guarded._replace(notice=self.limits.line(event, self.sessions))
        with contained(event.origin.agent, "Advice"):
            return self._advisor.advise(event, guarded, self._heard(event, started))
        return guarded

    def objection(
        self, event: Event, started: float, command: str, strangers: Sequence[str]
    ) -> str:
        """The guard's second opinion."""
        with contained(event.origin.agent, "The second opinion"):
            return second_opinion.objection(command, strangers, self._heard(event, started))
        return ""

    def serve(self, agent: str, request: Any, env: Mapping[str, str], started: float) -> object:
        """Answers what every shim asks alike: about Handrail's own tools, or a model request."""
        origin = outlines.origin(agent, request, env)
        with contained(agent, _SERVED.get(str(request["handrail"]), "Handrail's tools")):
            match request["handrail"]:
                case "request":
                    event = outlines.parse(agent, request, env)
                    return planner.plan(event, self._heard(event, started), self.judge)
                case "rejected":
                    event = outlines.parse(agent, request, env)
                    error, passed = payloads.text(request["error"]), bool(request.get("resent"))
                    planner.rejected(event, self._heard(event, started), error, passed)
                case "failed":
                    reported(agent, *map(payloads.text, (request["part"], request["error"])))
                case "tools":
                    return _offers(self._context(origin, Session(origin), started))
                case "call":
                    return self._call(origin, request, env, started)
        return {}

    def status_line(self, given: bytes) -> str:
        return status_line.answer(given, self.roster.listed(), self.limits.latest)

    def _call(self, origin: Origin, request: Any, env: Mapping[str, str], started: float) -> object:
        name, arguments = request.get("name"), payloads.arguments(request.get("arguments"))
        if name == exposure.TOOL["name"]:
            return {"text": exposure.listing(request["pool"])}
        if name == dispatch.TOOL["name"]:
            context = self._heard(Prompt(origin, env, str(arguments), human=False), started)
            return dispatch.run(arguments, request["pool"], context)
        hints = [*payloads.arguments(request.get("meta")).values(), *env.values()]
        session = confidence.caller(self.sessions, origin, list(filter(None, hints)))
        return {
            "text": confidence.check(arguments, self._context(session.origin, session, started))
        }

    def _heard(self, event: Event, started: float) -> Context:
        context = self._context(event.origin, self.sessions.of(event.origin), started)
        visited.note(context.session, event)
        return context

    def _context(self, origin: Origin, session: Session, started: float) -> Context:
        agent, capabilities = agents.get(origin.agent), agents.connector(origin.agent).capabilities
        return Context(origin, session, agent, capabilities, started, self._checker)


def _offers(context: Context) -> object:
    tools = [one.TOOL for one in (confidence, exposure, dispatch) if one.is_offered(context)]
    return {"tools": tools, "savings": sorted(context.savers)}

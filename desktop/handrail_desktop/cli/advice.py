"""Findings, as the terminal shows them."""

import click

from handrail_core.base import own_command
from handrail_core.base.wording import counted, dollars, roughly
from handrail_core.findings.board import Advice
from handrail_core.findings.feed import Card
from handrail_core.findings.patterns.report import Report, Waste
from handrail_core.history.tasks import project_label
from handrail_desktop.cli.output import local, say


def print_advice(advice: list[Advice]) -> None:
    for one in advice:
        offer = one.offer
        click.secho(f"\n{one.observation}", bold=True)
        lines = (
            _of_waste(one.waste) if one.waste else _of_finding(one.finding) if one.finding else {}
        )
        lines["Suggestion"] = one.suggestion
        if offer.line not in one.suggestion:
            lines["Copy"] = offer.line + f"  (into {offer.file})" * bool(offer.file)
        if one.remedy and not (one.in_file or one.is_applied):
            lines["Apply"] = f"handrail reflect apply {one.key}"
        if offer.reflex and not offer.reflex_is_on:
            lines["Reflex"] = f"{own_command.spelling()} config set reflexes.{offer.reflex} true"
        if one.hidden:
            lines["Hidden"] = one.hidden
        elif one.in_file:
            lines["Next"] = own_command.respelled(
                f"An instruction file now says this. Run `handrail reflect tried {one.key}`."
            )
        for label, text in (lines | {"Id": one.key}).items():
            click.echo(f"  {label + ':':12}{text}".replace("\n", "\n" + " " * 14))


def print_checks(found: Report, shown: int) -> None:
    if not any(check.assessed or check.not_assessed for check in found.checks):
        say("There is no history to look in yet. Use an agent, or try `handrail demo`.")
        return
    period = f"since {local(found.since).split()[0]}" if found.since else "in all history"
    spend = f", of {dollars(found.spend_usd)} spent at API prices" if found.spend_usd else ""
    click.echo(f"\n{counted(shown, 'open finding')} {period}{spend}.")
    for check in found.checks:
        if check.not_assessed:
            sessions = counted(check.not_assessed, "session")
            click.echo(f"{check.title}: {sessions} not assessed; the logs lack {check.needs}.")


def _of_waste(waste: Waste) -> dict[str, str]:
    where = (
        ", ".join(waste.agents),
        project_label(waste.project),
        counted(waste.sessions, "session"),
    )
    lines = {"Pattern": " · ".join(filter(None, (waste.title, *where)))}
    if waste.quotes:
        lines["You said"] = "\n".join(f"“{quote}”" for quote in waste.quotes)
    if waste.lost_ms:
        lines["Time"] = roughly(waste.lost_ms)
    if waste.label:
        kind = f"{waste.label}{'' if waste.is_waste else ' spend'}"
        partly = ", partly unpriced" if waste.unpriced and waste.cost_usd is not None else ""
        lines |= {"Cost": f"{dollars(waste.cost_usd)}, {kind}{partly}", "Formula": waste.formula}
    return lines


def _of_finding(card: Card) -> dict[str, str]:
    about = (card.category, f"{card.confidence} confidence", card.model, local(card.at))
    lines = {"From": " · ".join(about), "Evidence": card.evidence, "Impact": card.expected_impact}
    titles = "; ".join(source.title for source in card.source_tasks)
    return lines | ({"Tasks": titles} if titles else {})

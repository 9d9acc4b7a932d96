"""Whether another Pi would keep the model and the logins that the installed one has."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.catalogue.reasons.machine import MODEL_UNAVAILABLE
from solpi_doctor.checks.common.naming import located
from solpi_doctor.checks.common.needs import START
from solpi_doctor.checks.host.model import why_unseen
from solpi_doctor.checks.registry import check
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.machine import ModelChoice
from solpi_doctor.pi.changelog import ChangelogEntry, entry_about


class Today(NamedTuple):
    """What the installed Pi makes of the model, and the breaking changes since that Pi."""

    choice: ModelChoice | None
    changes: Sequence[ChangelogEntry]


@check("compat", needs=(START,), explains=(MODEL_UNAVAILABLE,))
def check_model_is_kept(facts: InstallFacts, today: Today) -> Iterator[Finding]:
    then, now = today.choice, facts.machine.model_choice
    if not then or not now or why_unseen(facts, now):
        return
    lost = [name for name in then.logins if name not in now.logins]
    model = None if then.obstacle or then.refusal else then.picked
    if model and (now.obstacle or now.refusal or model.provider in lost):
        effect = f"It uses {now.picked.name} instead." if now.picked else "It has no model."
        if now.refusal or (now.picked and now.picked.name == model.name):
            effect = "Pi exits at start." if now.refusal else "Every prompt fails."
        yield MODEL_UNAVAILABLE.finding(
            model.name,
            f"Your model works today, and this Pi cannot use it. {effect}",
            _fix(today, model.provider, model.id),
            severity="error",
            location=located(facts.machine.default_model_at),
            evidence=(model.provider, model.id),
        )
        lost = [name for name in lost if name != model.provider]
    for name in lost:
        message = f"Your login for {name} works today, and this Pi has no model for it."
        yield MODEL_UNAVAILABLE.finding(
            f"login {name}", message, _fix(today, name), evidence=[name]
        )


def _fix(today: Today, provider: str, model: str = "") -> str:
    entry = entry_about(today.changes, {provider, model} - {""})
    if entry and entry.renamed_to:
        return (
            f'When you upgrade, rename "{entry.renamed_from}" to "{entry.renamed_to}" wherever it '
            "stands in settings.json, auth.json, models.json or Pi's flags."
        )
    return "Stay on the installed Pi, or pick another model with /model before you upgrade."

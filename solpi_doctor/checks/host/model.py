"""Whether Pi would use the model that it is asked for."""

from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding, Remedy, Severity, run_this
from solpi_doctor.catalogue.reasons.machine import MODEL_UNAVAILABLE
from solpi_doctor.checks.common.naming import located, name_of, spelled
from solpi_doctor.checks.common.needs import START
from solpi_doctor.checks.common.references import culprit_of
from solpi_doctor.checks.host.missing_packages import awaited_packages
from solpi_doctor.checks.host.model_files import broken_file_explains
from solpi_doctor.checks.registry import check
from solpi_doctor.install.changes import SetFlags, SetKey
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.machine import ModelChoice
from solpi_doctor.pi import versions
from solpi_doctor.pi.actions import RunPi
from solpi_doctor.pi.flags import MODEL_FLAGS


@check("machine", observes=(START,))
def check_model(facts: InstallFacts) -> Iterator[Finding]:
    choice = facts.machine.model_choice
    if flag := _flag_without_model(facts):
        yield MODEL_UNAVAILABLE.finding(
            flag,
            f"Pi exits at start, because {flag} needs --model.",
            Remedy(
                text=f"Add --model, or start Pi without {flag}.",
                changes=(SetFlags(drop=((flag,),)),),
            ),
            severity="error",
        )
        return
    if not choice or broken_file_explains(facts, choice.provider):
        return
    if choice.refusal:
        yield _refused(facts, choice)
    elif choice.obstacle == "unknown-api" or (choice.obstacle and choice.has_any_login):
        yield _not_used(facts, choice)
    elif choice.obstacle:
        yield MODEL_UNAVAILABLE.finding(
            "login",
            "Pi has no login at all, so it can call no model.",
            "Run /login in Pi, unless this is CI.",
            severity="info",
        )


def stops_every_prompt(facts: InstallFacts) -> bool:
    choice = facts.machine.model_choice
    is_refused = choice and choice.refusal and not why_unseen(facts, choice)
    return bool(is_refused or _flag_without_model(facts))


def explains_refusal(facts: InstallFacts, flags: tuple[str, ...]) -> bool:
    """Whether `check_model` says more exactly why Pi exits on these flags."""
    choice = facts.machine.model_choice
    is_about_the_model = set(flags) <= {*MODEL_FLAGS, "--api-key"}
    return is_about_the_model and bool((choice and choice.refusal) or _flag_without_model(facts))


def providers_may_be_missing(facts: InstallFacts) -> bool:
    """Whether a real start may have a provider that the stage lacks."""
    was_offline = any(denial.kind == "connection" for denial in facts.probe.shortfalls)
    return was_offline or bool(awaited_packages(facts) or facts.probe.suspicions)


def _flag_without_model(facts: InstallFacts) -> str | None:
    flags, version = facts.flags, facts.toolchain.pi_version
    if flags.model:
        return None
    if flags.provider and versions.at_least(version, versions.PROVIDER_FLAG_NEEDS_MODEL):
        return "--provider"
    has_scope = flags.models or facts.machine.model_scope_at
    return "--api-key" if "--api-key" in flags.not_applied and not has_scope else None


def why_unseen(facts: InstallFacts, choice: ModelChoice) -> str | None:
    """Why the stage, offline and with dummy credentials, may be wrong about this model."""
    if choice.obstacle == "unknown" and not choice.provider_is_known:
        if awaited_packages(facts):
            return "a package that is not on disk may bring it"
        if providers_may_be_missing(facts):
            return "an extension that the stage held back may bring it"
    clouds = versions.CLOUD_CREDENTIALS if facts.machine.may_have_cloud_login else ()
    hidden = {"unknown": versions.ONLINE_CATALOGUES, "no-login": clouds}
    if choice.obstacle in hidden and (
        choice.provider_from_extension or choice.provider in hidden[choice.obstacle]
    ):
        return "the stage cannot see all that this provider has"
    return None


def _list_models(facts: InstallFacts, lead: str) -> Remedy:
    return run_this(lead, RunPi(("--list-models",)))


def _refused(facts: InstallFacts, choice: ModelChoice) -> Finding:
    if doubt := why_unseen(facts, choice):
        message = f"The stage cannot resolve --model, but {doubt}."
        fix = _list_models(facts, "To see what a real start has:")
        return MODEL_UNAVAILABLE.finding("--model", message, fix, basis="inferred")
    remedies = [
        _list_models(facts, "Give --model one of these:"),
        Remedy(
            text="To use the default model, start Pi without --model and --provider.",
            changes=(SetFlags(drop=(("--model",), ("--provider",))),),
            needs_consent=True,
        ),
    ]
    message = f"Pi exits at start: {choice.refusal}"
    if late := choice.registered_late_by:
        message += f" {name_of(facts, late)} registers its provider only after that."
        remedies.insert(0, _register_earlier(facts, late))
    return MODEL_UNAVAILABLE.finding(
        "--model",
        message,
        remedies,
        severity="error",
        culprits=[culprit_of(facts, late)] if late else [],
    )


def _register_earlier(facts: InstallFacts, path: str) -> Remedy:
    name = name_of(facts, path)
    return Remedy(text=f"Update {name}: it must call registerProvider while it loads.")


def _not_used(facts: InstallFacts, choice: ModelChoice) -> Finding:
    machine, picked, late = facts.machine, choice.picked, choice.registered_late_by
    is_flagged = bool(facts.flags.model)
    wanted = "/".join(filter(None, (machine.default_provider, machine.default_model)))
    if picked and (is_flagged or choice.obstacle == "unknown-api"):
        wanted, effect = picked.name, "Every prompt fails."
    else:
        effect = f"It uses {picked.name} without a word." if picked else "It starts with no model."
    cause, remedy = _cause_and_cure(facts, choice, wanted)
    severity: Severity = "warning"
    message = f"{cause} {effect}"
    if doubt := why_unseen(facts, choice):
        severity, message = "info", f"The model {wanted} is not verified: {doubt}."
        remedy = _list_models(facts, "To see what a real start has:")
    is_setting = not is_flagged and choice.obstacle != "unknown-api"
    return MODEL_UNAVAILABLE.finding(
        wanted,
        message,
        remedy,
        severity=severity,
        basis="inferred" if doubt else "observed",
        location=located(machine.default_model_at) if is_setting else None,
        culprits=[culprit_of(facts, late)] if late else [],
    )


def _cause_and_cure(facts: InstallFacts, choice: ModelChoice, wanted: str) -> tuple[str, Remedy]:
    machine = facts.machine
    if choice.obstacle == "late":
        late = choice.registered_late_by
        who = name_of(facts, late) if late else "An extension"
        cause = f"{who} registers {wanted} after Pi has chosen its model."
        cure = _register_earlier(facts, late) if late else Remedy(text="Pick it with /model.")
        return cause, cure
    if choice.obstacle == "no-login":
        fix = f"Run /login in Pi and choose {choice.provider}, or pick a model from:"
        return f"Pi has no login for {wanted}.", _list_models(facts, fix)
    if choice.obstacle == "unknown-api" and choice.picked:
        cause = f"{wanted} has an api that Pi does not know."
        return cause, Remedy(text='Correct its "api" in models.json, as in "openai-completions".')
    if choice.obstacle == "out-of-scope":
        scope = "--models" if facts.flags.models else "enabledModels"
        place = None if facts.flags.models else machine.model_scope_at
        where = f" at {spelled(place)}" if place else ""
        return f"{scope} leaves out {wanted}.", Remedy(text=f"Add it to {scope}{where}.")
    if choice.obstacle == "no-provider":
        cause = "Pi ignores defaultModel without defaultProvider."
        if choice.provider and (place := machine.default_model_at):
            change = SetKey(file=place.path, keys=("defaultProvider",), value=choice.provider)
            text = f"Add {change.member()} at {spelled(place)}."
            return cause, Remedy(text=text, changes=(change,))
    else:
        cause = f"Pi knows no model {wanted}."
    return cause, _list_models(facts, 'Set "defaultProvider" and "defaultModel" to a pair from:')

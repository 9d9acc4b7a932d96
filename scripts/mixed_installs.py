"""Mixes faults and harmless extensions into installs, and holds the doctor against real Pi in each.

python -m scripts.mixed_installs [--count 200] [--seed 0] [--solpi DIR]...

Each install is made from its own seed, so `--seed N --count 1` repeats one.
"""

import argparse
import random
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tests.compat.all_faults import FAULTS
from tests.compat.faults_trials import hook
from tests.support.install import LATER_STAND_IN, PI_VERSIONS, SHORT_STALL, STAND_IN, Install, write
from tests.support.loopback_model import loopback_model, use_model
from tests.support.witness import FUSION, OCC, PACK, REDUCER, Day, Seen, live_the_day, witness

SEEDED_FAULTS = """
    rival_as_a_loose_file rival_as_an_earlier_package rival_in_a_trusted_project
    rival_given_with_a_flag rival_switched_on_by_a_file_in_home
    rival_switched_on_by_a_listing_of_the_project foreign_recall_and_plan three_packages_claim_bash
    tools_hidden_at_request_time tool_hidden_as_a_turn_ends tool_hidden_as_the_run_ends
    tool_hidden_by_the_models_api then_run_stripped_from_the_payload then_run_deleted_from_each_call
    errors_turned_into_successes results_cut_before_they_are_packed context_rebuilt_from_the_log
    rival_compaction tools_flag default_tools_without_edit no_session two_claims_at_load_time
    syntax_error extension_that_ends_pi extension_that_ends_pi_in_a_turn filtered_package
    sessions_behind_a_dangling_link trailing_comma_among_the_logins prompts_as_an_object
    shell_path_that_names_no_file mistyped_project_config node_20
    timer_keeps_the_first_sessions_ctx widget_ignores_its_width missing_program_after_each_answer
    two_packages_set_the_editor one_skill_in_both_global_folders
""".split()  # noqa: SIM905
SEEDED_HARMLESS = """
    context_hooks_that_change_nothing hook_that_adds_to_each_result status_line_that_never_rests
    bash_that_only_draws_differently guard_on_tool_calls extension_that_throws
    rival_as_a_later_package
""".split()  # noqa: SIM905
EXAMPLES = ("todo.ts", "hello.ts", "pirate.ts", "protected-paths.ts", "status-line.ts", "tools.ts")
CACHE = {"PROMPT_CACHE_BROKEN"}
LOSSES = {"EXTENSION_OVERWRITTEN", "RESOURCE_NOT_LOADED"}


def turn_that_never_ends(install: Install) -> None:
    install.limits |= SHORT_STALL
    install.loose("stuck.ts", hook("agent_end", "await new Promise(() => {});"))


def models_that_are_no_json(install: Install) -> None:
    write(install.agent / "models.json", (install.agent / "models.json").read_text()[:-3])


def preload_that_is_gone(install: Install) -> None:
    install.env["NODE_OPTIONS"] = "--require /gone.js"


def notes_chosen_by_the_prompt(install: Install) -> None:
    prompt = "`${event.systemPrompt}\\nNotes on: ${event.prompt}`"
    install.loose("notes.ts", hook("before_agent_start", f"return {{ systemPrompt: {prompt} }};"))


OWN_FAULTS = {
    seed.__name__: seed
    for seed in (
        turn_that_never_ends,
        models_that_are_no_json,
        preload_that_is_gone,
        notes_chosen_by_the_prompt,
    )
}


@dataclass(frozen=True)
class Mix:
    pi: str
    solpi: Path
    mechanisms: list[str]
    ingredients: list[str]


@dataclass(frozen=True)
class Outcome:
    mix: Mix
    seen: Seen
    day: Day
    codes: set[str]
    false_oks: list[str]
    false_errors: list[str]

    @property
    def is_sound(self) -> bool:
        is_usable = self.seen.is_pi_sound and self.day.survives
        return is_usable and all(self.seen.works.values())


def mix_of(seed: int, solpis: list[Path]) -> Mix:
    dice = random.Random(seed)
    harmless = dice.sample([*SEEDED_HARMLESS, *EXAMPLES], dice.randint(0, 4))
    faults = dice.sample([*SEEDED_FAULTS, *OWN_FAULTS], dice.choice([0, 1, 1, 1, 2]))
    mechanisms = dice.sample([FUSION, PACK, REDUCER, OCC], dice.randint(1, 4))
    return Mix(dice.choice(PI_VERSIONS), dice.choice(solpis), mechanisms, [*harmless, *faults])


def try_mix(mix: Mix, root: Path) -> Outcome:
    install = Install(root, mix.pi, mix.solpi)
    with loopback_model() as model:
        key = model.provider.pop("apiKey")
        write(install.agent / "auth.json", {"local": {"type": "api_key", "key": key}})
        use_model(install, model)
        flags = [word for name in mix.ingredients for word in _add(name, install) or ()]
        route = {f"{REDUCER}Provider": "local", f"{REDUCER}Model": "small"}
        config = {"version": 1, "cacheWriteReadRatio": 1, **route}
        write(install.agent / "sol-pi.json", config | dict.fromkeys(mix.mechanisms, True))
        result = install.json("doctor", "--", *flags, timeout=600)
        assert not model.requests
        seen = witness(install, model, mix.mechanisms, flags)
        day = live_the_day(install, model, flags) if seen.is_pi_sound else Day()
    works = {key: result.report["mechanisms"][key]["works"] for key in mix.mechanisms}
    errors, codes = result.codes("error"), result.codes("error", "warning")
    is_quiet = not codes
    false_oks = [] if day.survives or errors else ["Pi"]
    false_errors = sorted(errors) if day.survives and all(seen.works.values()) else []
    for kinds, was_seen in ((CACHE, not day.keeps_cache), (LOSSES, day.loses_something)):
        if day.survives and was_seen == kinds.isdisjoint(codes):
            (false_oks if was_seen else false_errors).extend(kinds)
    for key, worked in seen.works.items() if day.survives else ():
        if not worked and (works[key] or is_quiet):
            false_oks.append(key)
        elif worked and works[key] is False:
            false_errors.append(key)
    return Outcome(mix, seen, day, codes, false_oks, false_errors)


def _add(name: str, install: Install) -> list[str] | None:
    if name in EXAMPLES:
        install.example(name)
        return None
    return OWN_FAULTS[name](install) if name in OWN_FAULTS else FAULTS[name].seed(install)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0, help="of the first install")
    parser.add_argument("--jobs", type=int, default=3)
    parser.add_argument("--solpi", type=Path, action="append", help="default: both stand-ins")
    options = parser.parse_args()

    def run(seed: int) -> Outcome:
        with tempfile.TemporaryDirectory() as root:
            outcome = try_mix(mix_of(seed, options.solpi or [STAND_IN, LATER_STAND_IN]), Path(root))
        is_wrong = outcome.false_oks or outcome.false_errors
        print(f"seed {seed}: {outcome if is_wrong else 'agrees'}", flush=True)
        return outcome

    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = list(pool.map(run, range(options.seed, options.seed + options.count)))
    counts = Counter(
        sound=sum(outcome.is_sound for outcome in outcomes),
        broken=sum(not outcome.is_sound for outcome in outcomes),
        false_oks=sum(bool(outcome.false_oks) for outcome in outcomes),
        false_errors=sum(bool(outcome.false_errors) for outcome in outcomes),
    )
    print(", ".join(f"{count} {name.replace('_', ' ')}" for name, count in counts.items()))
    return int(bool(counts["false_oks"] or counts["false_errors"]))


if __name__ == "__main__":
    sys.exit(main())

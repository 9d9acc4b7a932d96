"""The scenes of the day that an install plays on the stage, and the model that they used."""

from typing import Literal

from solpi_doctor.system.model import Frozen

SceneName = Literal[
    "start",
    "first-prompt",
    "second-prompt",
    "third-prompt",
    "custom-message",
    "abort",
    "model-change",
    "calls",
    "formats",
    "narrow",
    "compaction",
    "fork",
    "reload",
    "new-session",
    "resume",
    "exit",
]
# How much of a request the doctor saw. The `body` is what the provider would get. The `payload` is
# the last that hooks made of it, and the `context` is what Pi hands to the provider's code.
Extent = Literal["body", "payload", "context"]

FORMATS = (
    "anthropic-messages",
    "openai-responses",
    "openai-codex-responses",
    "openai-completions",
    "google-generative-ai",
    "mistral-conversations",
    "bedrock-converse-stream",
)

# Why a scene is skipped that could not happen for real either.
NO_SESSION_YET = "no session yet"

WHEN: dict[SceneName, str] = {
    "start": "at its start",
    "first-prompt": "on the first prompt",
    "second-prompt": "on the second prompt, which calls a tool",
    "third-prompt": "on the third prompt",
    "custom-message": "in a turn that an extension's message began",
    "abort": "when a turn was aborted",
    "model-change": "after a change of model",
    "calls": "during the package's own calls",
    "formats": "with another provider's model",
    "narrow": "at 40 columns",
    "compaction": "on /compact",
    "fork": "after /fork",
    "reload": "after /reload",
    "new-session": "after /new",
    "resume": "on resuming the latest session",
    "exit": "at exit",
}


class Scene(Frozen):
    name: SceneName
    # Pi ended or hung in a scene that is "cut-short", and never came to one that is "not-reached".
    result: Literal["played", "skipped", "cut-short", "not-reached"]
    # A clause: why it was skipped.
    why: str = ""


class UsedModel(Frozen):
    provider: str
    id: str
    api: str
    extent: Extent
    # There is no login, and no model was named, so the doctor chose one.
    is_default: bool = False
    # Pi saw no login for it, so the doctor lent one.
    is_login_lent: bool = False


class Day(Frozen):
    scenes: tuple[Scene, ...]
    # Else over RPC, as for a Pi that is no Node script.
    in_terminal: bool
    model: UsedModel | None = None
    # For a candidate: the providers' formats in which Pi built a request.
    formats: tuple[str, ...] = ()
    # The scenes are those of a day without these extensions, each of which had ended Pi.
    set_aside: tuple[str, ...] = ()

    @property
    def played(self) -> list[SceneName]:
        return [scene.name for scene in self.scenes if scene.result == "played"]

    @property
    def missed(self) -> list[SceneName]:
        scenes = (scene for scene in self.scenes if scene.why != NO_SESSION_YET)
        return [scene.name for scene in scenes if scene.result != "played"]

    @property
    def is_a_glance(self) -> bool:
        return all(scene.name != "second-prompt" for scene in self.scenes)

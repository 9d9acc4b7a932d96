"""Seeded coding tasks, which a scripted model plays the same whichever mechanisms are on."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

_WORDS = """
    parse token buffer request session config index value result error_count items reader path
    normalise_name cache entry offset limit handler payload self return for in if else None True
""".split()  # noqa: SIM905
_PHASES = {"short": (1, 2), "long": (3, 6)}
_ACTIONS_IN_A_PHASE = (3, 14)


@dataclass(frozen=True)
class Action:
    """`kind` is read, search, edit, test, recall, plan or answer."""

    kind: str
    file: str = ""
    text: str = ""
    # Of a plan: how many of its steps are done.
    done: int = 0
    # Of an answer: the user is away until the provider has forgotten the conversation.
    cache_expires: bool = False

    @property
    def command(self) -> str:
        return {"search": f"cat {self.file}", "test": f"pytest {self.file}"}.get(self.kind, "")


@dataclass
class Task:
    seed: int
    files: dict[str, str] = field(default_factory=dict)
    actions: list[Action] = field(default_factory=list)
    phases: int = 0

    @property
    def charges_writes(self) -> bool:
        return self.seed % 2 == 0

    @property
    def length(self) -> str:
        return "short" if self.seed % 4 < 2 else "long"

    @property
    def prompts(self) -> int:
        return sum(action.kind == "answer" for action in self.actions)

    def without_recalls(self) -> "Task":
        return replace(self, actions=[action for action in self.actions if action.kind != "recall"])


def task_of(seed: int) -> Task:
    chance, task = random.Random(seed), Task(seed)
    task.phases = chance.randint(*_PHASES[task.length])
    # Each task has habits of its own.
    weights = {kind: chance.uniform(0.2, 1) * usual for kind, usual in _USUAL.items()}
    task.actions.append(Action("plan"))
    for phase in range(1, task.phases + 1):
        count = chance.randint(*_ACTIONS_IN_A_PHASE)
        for kind in chance.choices(list(weights), list(weights.values()), k=count):
            for part in kind.split("_and_"):
                task.actions.append(_action(part, task, chance))
        task.actions.append(Action("plan", done=phase))
        if phase == task.phases or chance.random() < 0.3:
            expires = chance.random() < 0.4
            task.actions.append(Action("answer", text=_prose(chance, 80), cache_expires=expires))
    return task


_USUAL = {"read": 4, "search": 4, "edit": 1.5, "test": 1, "edit_and_test": 3, "recall": 0.6}


def _action(kind: str, task: Task, chance: random.Random) -> Action:
    file = f"{kind}-{len(task.actions)}.txt"
    if kind == "read":
        task.files[file] = _filled(_code(chance), int(1500 * 30 ** chance.random()))
    elif kind == "search":
        task.files[file] = _filled(_code(chance), chance.randint(50, 2000))
    elif kind == "test":
        failing = chance.random() < 0.3
        log = _filled(_test_log(chance), int(200 * 400 ** chance.random()))
        task.files[file] = log + ("FAILED: 1 error\n" if failing else "all passed\n")
    text = _filled(_code(chance), chance.randint(100, 1500)) if kind == "edit" else ""
    return Action(kind, file, text)


def _filled(lines: Iterator[str], size: int) -> str:
    taken: list[str] = []
    while size > 0:
        taken.append(next(lines))
        size -= len(taken[-1])
    return "".join(taken)


def _prose(chance: random.Random, words: int) -> str:
    return " ".join(chance.choices(_WORDS, k=words))


def _code(chance: random.Random) -> Iterator[str]:
    while True:
        name, function, *arguments = chance.choices(_WORDS, k=chance.randint(3, 7))
        yield f"{'    ' * chance.randint(0, 3)}{name} = {function}({', '.join(arguments)})\n"


def _test_log(chance: random.Random) -> Iterator[str]:
    while True:
        module, first, second = chance.choices(_WORDS, k=3)
        yield f"tests/test_{module}.py::test_{first}_{second} PASSED [{chance.randint(0, 99)}%]\n"

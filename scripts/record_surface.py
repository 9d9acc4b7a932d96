"""Print what this tree offers to other programs, as tests/fixtures/released records it."""

import inspect
import json
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from solpi_doctor.catalogue.codes import CATALOGUE
from solpi_doctor.cli.main import command_tree
from solpi_doctor.system.schemas import load_schema

REPOSITORY = Path(__file__).parent.parent
FROM_BUNDLE = ("doctor", "status", "explain", "evidence", "graph")


def options(command: Any) -> dict[str, str]:
    shapes = {}
    for position, parameter in enumerate(command.params):
        if parameter.param_type_name == "argument":
            shapes[f"argument {position}"] = "required" if parameter.required else "optional"
            continue
        shape = "switch" if parameter.is_flag else "value"
        shapes |= dict.fromkeys(
            parameter.opts, f"required {shape}" if parameter.required else shape
        )
    return shapes


def parameters(function: Any) -> dict[str, str]:
    shapes = {}
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        place = "by keyword" if parameter.kind is parameter.KEYWORD_ONLY else f"at {position}"
        need = "required" if parameter.default is parameter.empty else "optional"
        shapes[parameter.name] = f"{need} {place}"
    return shapes


def python_api(commands: list[str]) -> dict[str, dict[str, str]]:
    names = [f"commands.{name}.{name}" for name in (word.replace("-", "_") for word in commands)]
    names += [f"commands.from_bundle.{name}" for name in FROM_BUNDLE]
    api = {"system.errors.UsageError": {}}
    import_module("solpi_doctor.system.errors").UsageError  # noqa: B018
    for name in (*names, "pi.target.Target"):
        module, _, function = name.rpartition(".")
        api[name] = parameters(getattr(import_module(f"solpi_doctor.{module}"), function))
    return api


def keys(schema: dict[str, Any]) -> dict[str, list[str]]:
    models = {"": schema, **schema.get("$defs", {})}
    return {name: sorted(model.get("properties", ())) for name, model in models.items()}


def surface() -> dict[str, Any]:
    root = command_tree()
    schemas = sorted(path.name for path in (REPOSITORY / "schemas").glob("*.schema.json"))
    return {
        "options": {"": options(root)}
        | {name: options(command) for name, command in root.commands.items()},
        "reason_codes": sorted(CATALOGUE),
        "schemas": {name: keys(load_schema(name.removesuffix(".schema.json"))) for name in schemas},
        "python": python_api(list(root.commands)),
    }


if __name__ == "__main__":
    json.dump(surface(), sys.stdout, indent=1)
    print()

"""Facts about a temp copy, retold of the thing that it is a copy of."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar, cast

from pydantic import BaseModel

from solpi_doctor.catalogue.finding import Remedy

Value = TypeVar("Value")


def relocated(value: Value, names: Mapping[str, str]) -> Value:
    """With each of these paths replaced by its name, in every text within."""
    return cast(Value, _moved(value, names)) if names else value


def _moved(value: Any, names: Mapping[str, str]) -> Any:
    if isinstance(value, str):
        for path, name in names.items():
            value = value.replace(path, name) if path in value else value
        return value
    if isinstance(value, Remedy) and value.actions:
        # The runner quotes them anew.
        value = value.but(commands=())
    if isinstance(value, BaseModel):
        return value.model_copy(update={key: _moved(held, names) for key, held in value})
    if is_dataclass(value) and not isinstance(value, type):
        held = {field.name: getattr(value, field.name) for field in fields(value) if field.init}
        return replace(value, **{key: _moved(one, names) for key, one in held.items()})
    if isinstance(value, dict):
        return {_moved(key, names): _moved(held, names) for key, held in value.items()}
    if isinstance(value, tuple | list | set | frozenset):
        make: Any = getattr(value, "_make", type(value))
        return make(_moved(held, names) for held in value)
    return value

"""Typer reads a command's options from its signature, so shared options are added there."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

Result = TypeVar("Result")


def with_parameters(
    wrapper: Callable[..., Result],
    command: Callable[..., Any],
    parameters: Sequence[inspect.Parameter],
) -> Callable[..., Result]:
    functools.update_wrapper(wrapper, command)
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapper

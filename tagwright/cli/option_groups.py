"""Lets a command take records of options, where Typer wants one parameter for each."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from typing import Any


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Each parameter that is annotated with a dataclass becomes that dataclass's fields."""
    own = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {each.name: each.annotation for each in own if is_dataclass(each.annotation)}
    flat: list[inspect.Parameter] = []
    for parameter in own:
        flat += (
            inspect.signature(groups[parameter.name]).parameters.values() if parameter.name in groups else [parameter]
        )

    @functools.wraps(command)
    def run(**options: Any) -> None:
        records = {
            name: group(**{field.name: options.pop(field.name) for field in fields(group)})
            for name, group in groups.items()
        }
        command(**records, **options)

    keywords = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in flat]
    run.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in flat}
    return run

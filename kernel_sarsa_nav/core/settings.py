"""One declaration of each setting: validation, ROS descriptors and the docs all read it."""

import math
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields, replace
from numbers import Real
from typing import Any, TypeVar

import yaml

from kernel_sarsa_nav.core.errors import InputError

T = TypeVar("T")
S = TypeVar("S", bound="Settings")


def as_listed(value: Any, choices: Iterable[str]) -> Any:
    """The choice that `value` spells in any letter case, or else `value` itself."""
    return next((choice for choice in choices if choice.lower() == str(value).lower()), value)


def choose(name: str, value: Any, choices: Collection[str]) -> str:
    """The choice that `value` spells in any letter case, or an InputError that lists them."""
    if not isinstance(value, str) or (choice := as_listed(value, choices)) not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
    return str(choice)


@dataclass(frozen=True)
class Declaration:
    """What a setting means and may be. Its type is that of its default; tuples hold floats."""

    default: Any
    description: str
    unit: str = ""
    limits: tuple[float, float] | None = None  # inclusive
    choices: tuple[str, ...] = ()

    def check(self, name: str, value: Any) -> Any:
        """`value` as the declared type, or an InputError."""
        if isinstance(self.default, bool):
            if not isinstance(value, bool):
                raise InputError(f"{name} must be true or false, not {value!r}")
            return value
        if self.choices:
            return choose(name, value, self.choices)
        if isinstance(self.default, str):
            if not isinstance(value, str):
                raise InputError(f"{name} must be text, not {value!r}")
            return value
        if isinstance(self.default, tuple):
            return self._numbers(name, value)
        number = self._number(name, value)
        if isinstance(self.default, int):
            if not number.is_integer():
                raise InputError(f"{name} must be a whole number, not {value!r}")
            return int(number)
        return number

    def _numbers(self, name: str, value: Any) -> tuple[float, ...]:
        """Nav2 gives an outline as a list of points, and writes that list within quotes."""
        if isinstance(value, str):
            with suppress(yaml.YAMLError):
                value = yaml.load(value, yaml.CBaseLoader)
        if isinstance(value, str | Mapping) or not hasattr(value, "__iter__"):
            raise InputError(f"{name} must be a list of numbers, not {value!r}")
        items = list(value)
        if all(isinstance(item, list) and len(item) == 2 for item in items):
            items = [number for point in items for number in point]
        return tuple(self._number(name, item) for item in items)

    def _number(self, name: str, value: Any) -> float:
        number = math.nan
        if isinstance(value, str | Real) and not isinstance(value, bool):  # YAML 1.1: 5e-5 is text
            with suppress(ValueError, OverflowError):
                number = float(value)
        if not math.isfinite(number):
            raise InputError(f"{name} must be a finite number, not {value!r}")
        if self.limits and not self.limits[0] <= number <= self.limits[1]:
            span = f"{self.limits[0]:g} to {self.limits[1]:g} {self.unit}".rstrip()
            raise InputError(f"{name} must be from {span}, not {value!r}")
        return number


def setting(
    default: T,
    description: str,
    unit: str = "",
    limits: tuple[float, float] | None = None,
    choices: tuple[str, ...] = (),
) -> T:
    """Declare a field of a `Settings` dataclass."""
    declaration = Declaration(default, description, unit, limits, choices)
    return field(default=default, metadata={"declaration": declaration})


@dataclass(frozen=True)
class Settings:
    """Base of frozen dataclasses whose fields are made by `setting` and checked on creation."""

    def __post_init__(self) -> None:
        for name, declaration in self.declarations().items():
            object.__setattr__(self, name, declaration.check(name, getattr(self, name)))

    @classmethod
    def declarations(cls) -> dict[str, Declaration]:
        """Each setting's declaration, by name."""
        return {item.name: item.metadata["declaration"] for item in fields(cls)}

    def updated(self: S, changes: Mapping[str, Any] | None) -> S:
        """A copy with `changes`; an unknown name is an error."""
        if changes is None:  # a YAML section whose lines are all commented out
            return self
        if not isinstance(changes, Mapping):
            raise InputError(f"expected 'name: value' lines, not {changes!r}")
        known = self.declarations()
        for name in changes:
            if name not in known:
                raise InputError(f"unknown setting {name!r}; choose from {', '.join(known)}")
        return replace(self, **changes)

    def as_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON or YAML."""
        return {k: list(v) if isinstance(v, tuple) else v for k, v in asdict(self).items()}

"""As much of `dataclasses` as events use: frozen classes, defaults, and keyword-only fields.

With the app stopped, every hook call loads the events anew. The real module and the code that it
generates for them would take a fifth of that call's time.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

_REQUIRED = object()


class _Field(NamedTuple):
    default: Any = _REQUIRED
    default_factory: Callable[[], Any] | None = None
    repr: bool = True
    kw_only: bool = False


def _freeze(cls: Any) -> Any:
    fields = dict(getattr(cls, "_fields", {}))
    for name in cls.__annotations__:
        given = vars(cls).get(name, _REQUIRED)
        fields[name] = given if isinstance(given, _Field) else _Field(given)
    cls._fields = fields
    cls._positional = [name for name, field in fields.items() if not field.kw_only]
    cls.__init__, cls.__repr__, cls.__eq__, cls.__setattr__ = _fill, _show, _equals, _refuse
    return cls


def _fill(self: Any, /, *values: Any, **named: Any) -> None:
    named = dict(**dict(zip(self._positional[: len(values)], values, strict=True)), **named)
    for name, field in self._fields.items():
        value = named.pop(name, field.default)
        if value is _REQUIRED and not field.default_factory:
            raise TypeError(f"{type(self).__name__} needs {name}")
        vars(self)[name] = field.default_factory() if value is _REQUIRED else value
    if named:
        raise TypeError(f"{type(self).__name__} has no {', '.join(named)}")


def _show(self: Any) -> str:
    shown = (f"{name}={vars(self)[name]!r}" for name, field in self._fields.items() if field.repr)
    return f"{type(self).__name__}({', '.join(shown)})"


def _equals(self: Any, other: object) -> bool:
    return type(self) is type(other) and vars(self) == vars(other)


def _refuse(self: Any, name: str, value: object) -> NoReturn:
    raise AttributeError(f"{type(self).__name__}.{name} cannot change")


if TYPE_CHECKING:
    from dataclasses import dataclass as dataclass
    from dataclasses import field as field
else:
    field = _Field

    def dataclass(*, frozen):
        return _freeze

"""A flat pystray menu, served as com.canonical.dbusmenu. An item's id is its place, from 1."""

from collections.abc import Callable, Iterable
from typing import Any, ClassVar

from jeepney import DBusAddress, Message, new_signal
from pystray import Menu, MenuItem

Properties = dict[str, tuple[str, Any]]
Reply = tuple[str | None, tuple[Any, ...]]  # a signature and a body

MENU = DBusAddress("/Menu", interface="com.canonical.dbusmenu")
_ROOT = 0


class DBusMenu:
    PROPERTIES: ClassVar[Properties] = {
        "Version": ("u", 3),
        "Status": ("s", "normal"),
        "TextDirection": ("s", "ltr"),
        "IconThemePath": ("as", []),
    }

    def __init__(self, click: Callable[[MenuItem], None]) -> None:
        self._click = click
        self._items: dict[int, MenuItem] = {}
        self._revision = 0

    def replace(self, items: Iterable[MenuItem]) -> list[Message]:
        """Take new items, and return the signals that tell the panel."""
        self._items = dict(enumerate(items, start=1))
        self._revision += 1
        changed = [(number, self._properties(number)) for number in self._items]
        return [
            new_signal(MENU, "ItemsPropertiesUpdated", "a(ia{sv})a(ias)", (changed, [])),
            new_signal(MENU, "LayoutUpdated", "ui", (self._revision, _ROOT)),
        ]

    def call(self, method: str, arguments: tuple[Any, ...]) -> Reply | None:
        match method, arguments:
            case "GetLayout", (parent, depth, _):
                return "u(ia{sv}av)", (self._revision, self._layout(parent, depth))
            case "GetGroupProperties", (numbers, _):
                known = [n for n in (_ROOT, *self._items) if n in numbers or not numbers]
                return "a(ia{sv})", ([(number, self._properties(number)) for number in known],)
            case "GetProperty", (number, name):
                return "v", (self._properties(number)[name],)
            case "AboutToShow", _:
                return "b", (False,)
            case "AboutToShowGroup", _:
                return "aiai", ([], [])
            case "Event", event:
                self._handle([event])
                return None, ()
            case "EventGroup", (events,):
                self._handle(events)
                return "ai", ([],)
        return None

    def _handle(self, events: Iterable[tuple[Any, ...]]) -> None:
        for number, kind, *_ in events:
            if kind == "clicked" and number in self._items:
                self._click(self._items[number])

    def _layout(self, number: int, depth: int) -> tuple[int, Properties, list[Any]]:
        inside = self._items if number == _ROOT and depth != 0 else ()
        children = [("(ia{sv}av)", self._layout(child, 0)) for child in inside]
        return number, self._properties(number), children

    def _properties(self, number: int) -> Properties:
        if number == _ROOT:
            return {"children-display": ("s", "submenu")}
        item = self._items[number]
        if item is Menu.SEPARATOR:
            return {"type": ("s", "separator")}
        properties: Properties = {
            "label": ("s", item.text.replace("_", "__")),  # one underscore marks a shortcut key
            "enabled": ("b", item.enabled),
        }
        if item.checked is not None:
            properties["toggle-type"] = ("s", "checkmark")
            properties["toggle-state"] = ("i", int(item.checked))
        return properties

"""A flat pystray menu, served as com.canonical.dbusmenu."""

from collections.abc import Callable, Iterable
from itertools import count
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
        self._fresh_ids = count(_ROOT + 1)

    def replace(self, items: Iterable[MenuItem]) -> Message:
        """Take new items, and return the signal that tells the panel.

        An id never changes its meaning. A panel would keep parts of the old row, and a click
        on a menu that was already open would do something other than what it read.
        """
        unclaimed = {number: _described(item) for number, item in self._items.items()}
        numbered = {}
        for item in items:
            same = (number for number, old in unclaimed.items() if old == _described(item))
            number = next(same, None) or next(self._fresh_ids)
            unclaimed.pop(number, None)
            numbered[number] = item
        self._items = numbered
        self._revision += 1
        return new_signal(MENU, "LayoutUpdated", "ui", (self._revision, _ROOT))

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
        return _described(self._items[number])


def _described(item: MenuItem) -> Properties:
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

"""A pystray backend for Linux that speaks StatusNotifierItem, and needs no system library."""

import html
import logging
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from jeepney import (
    DBusAddress,
    HeaderFields,
    MatchRule,
    Message,
    MessageType,
    message_bus,
    new_error,
    new_method_call,
    new_method_return,
    new_signal,
)
from jeepney.io.threading import DBusConnection, ReceiveStopped, open_dbus_connection
from PIL import Image
from pystray import _base

from handrail_core.base.recent import Recent
from handrail_desktop import starting
from handrail_desktop.tray.dbus_menu import MENU, DBusMenu, Properties, Reply

log = logging.getLogger(__name__)

_ITEM = DBusAddress("/StatusNotifierItem", interface="org.kde.StatusNotifierItem")
_WATCHER = DBusAddress(
    "/StatusNotifierWatcher", "org.kde.StatusNotifierWatcher", "org.kde.StatusNotifierWatcher"
)
_NOTIFICATIONS = DBusAddress(
    "/org/freedesktop/Notifications",
    "org.freedesktop.Notifications",
    "org.freedesktop.Notifications",
)
_WATCHER_CHANGED = MatchRule(type="signal", sender=message_bus.bus_name, member="NameOwnerChanged")
_WATCHER_CHANGED.add_arg_condition(0, _WATCHER.bus_name)
_CLICKED = MatchRule(type="signal", interface=_NOTIFICATIONS.interface, member="ActionInvoked")
_ACTIONS = ["default", "Show"]
_REPLY_TO = HeaderFields.reply_serial


class StatusNotifierIcon(_base.Icon):  # type: ignore[misc]
    """With no session bus or no panel it shows nothing, and still runs until it is stopped."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._bus: DBusConnection | None = None
        self._stopped = threading.Event()
        self._dbus_menu = DBusMenu(click=lambda item: item(self))
        self._pixmaps: list[tuple[int, int, bytes]] = []
        # What a click does: by the serial of the request, and then by the id in its reply.
        self._offered: Recent[int, Callable[[], None]] = Recent(50)
        self._notifications: Recent[int, Callable[[], None]] = Recent(50)

    def _run(self) -> None:
        try:
            self._bus = _session_bus()
        finally:
            self._mark_ready()
        if self._bus:
            with self._bus, suppress(ReceiveStopped, OSError):
                while True:
                    self._receive(self._bus.receive())
        self._stopped.wait()

    def _stop(self) -> None:
        self._stopped.set()
        if self._bus:
            self._bus.interrupt()

    def _show(self) -> None:
        self._send(message_bus.AddMatch(_WATCHER_CHANGED))  # a panel may start late, or restart
        self._send(message_bus.AddMatch(_CLICKED))
        self._register()

    def _hide(self) -> None:
        """The panel drops the icon when our connection closes."""

    def _update_icon(self) -> None:
        self._pixmaps = [_pixmap(self.icon, size) for size in (22, 32, 64)]
        self._icon_valid = True
        self._send(new_signal(_ITEM, "NewIcon"))

    def _update_title(self) -> None:
        self._send(new_signal(_ITEM, "NewToolTip"))

    def _update_menu(self) -> None:
        self._send(self._dbus_menu.replace(self.menu or ()))

    def offer(self, message: str, on_click: Callable[[], None]) -> None:
        """Shows a notification."""
        icon = str(starting.icon("png"))
        text = html.escape(message, quote=False)  # the body is read as markup
        body: tuple[Any, ...] = ("Handrail", 0, icon, "Handrail", text, _ACTIONS, {}, -1)
        if self._bus:
            self._offered[serial := next(self._bus.outgoing_serial)] = on_click
            self._send(new_method_call(_NOTIFICATIONS, "Notify", "susssasa{sv}i", body), serial)

    def _register(self) -> None:
        if self._bus:
            name = self._bus.unique_name
            self._send(new_method_call(_WATCHER, "RegisterStatusNotifierItem", "s", (name,)))

    def _send(self, message: Message, serial: int | None = None) -> None:
        if self._bus:
            with suppress(OSError):  # the bus has gone, and the panel with it
                self._bus.send(message, serial)

    def _receive(self, message: Message) -> None:
        if message.header.message_type is MessageType.method_call:
            self._send(self._answer(message))
        elif _WATCHER_CHANGED.matches(message) and message.body[2]:
            self._register()
        elif _CLICKED.matches(message):
            self._notifications.pop(message.body[0], lambda: None)()
        elif on_click := self._offered.pop(message.header.fields.get(_REPLY_TO), None):
            self._notifications[message.body[0]] = on_click

    def _answer(self, call: Message) -> Message:
        fields = call.header.fields
        try:
            reply = self._call(fields[HeaderFields.path], fields[HeaderFields.member], call.body)
        except (LookupError, TypeError, ValueError):
            return new_error(call, "org.freedesktop.DBus.Error.InvalidArgs")
        if reply is None:
            return new_error(call, "org.freedesktop.DBus.Error.UnknownMethod")
        return new_method_return(call, *reply)

    def _call(self, path: str, method: str, arguments: tuple[Any, ...]) -> Reply | None:
        is_menu = path == MENU.object_path
        if not is_menu and path != _ITEM.object_path:
            return None
        if method in ("Get", "GetAll"):
            found = DBusMenu.PROPERTIES if is_menu else self._properties()
            return ("v", (found[arguments[1]],)) if method == "Get" else ("a{sv}", (found,))
        if is_menu:
            return self._dbus_menu.call(method, arguments)
        if method == "Activate":
            self.menu(self)  # its default item
            return None, ()
        return None

    def _properties(self) -> Properties:
        return {
            "Category": ("s", "ApplicationStatus"),
            "Id": ("s", self.name),
            "Title": ("s", "Handrail"),
            "Status": ("s", "Active"),
            "IconName": ("s", ""),
            "IconPixmap": ("a(iiay)", self._pixmaps),
            "ToolTip": ("(sa(iiay)ss)", ("", [], self.title, "")),
            "ItemIsMenu": ("b", False),
            "Menu": ("o", MENU.object_path),
        }


def has_panel() -> bool:
    if (bus := _session_bus()) is None:
        return False
    with bus:
        bus.send(message_bus.NameHasOwner(_WATCHER.bus_name))
        while (reply := bus.receive(timeout=10)).header.message_type is MessageType.signal:
            pass
    return bool(reply.body == (True,))


def _session_bus() -> DBusConnection | None:
    try:
        address = os.environ.get("DBUS_SESSION_BUS_ADDRESS")
        address = address or f"unix:path={os.environ['XDG_RUNTIME_DIR']}/bus"
        return open_dbus_connection(address, auth_timeout=10)
    except (KeyError, OSError, RuntimeError, ValueError):
        log.warning("No D-Bus session, so no tray icon. Use `handrail open` and `handrail stop`.")
        return None


def _pixmap(image: Image.Image, size: int) -> tuple[int, int, bytes]:
    red, green, blue, alpha = image.resize((size, size), Image.Resampling.LANCZOS).split()
    return size, size, Image.merge("RGBA", (alpha, red, green, blue)).tobytes()

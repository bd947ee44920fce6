"""What pystray's macOS backend leaves to its caller."""

import signal
from collections.abc import Callable

import AppKit
from PyObjCTools import AppHelper, MachSignals
from pystray import Icon


def on_ui_thread(change: Callable[[], None]) -> None:
    """AppKit ends the process when a menu changes on any thread but the main one."""
    AppHelper.callAfter(change)


class MenuBarIcon(Icon):  # type: ignore[misc]
    def _run(self) -> None:
        self._app.setActivationPolicy_(AppKit.NSApplicationActivationPolicyAccessory)  # no Dock
        handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}

        def forward(number: int) -> None:
            handler = handlers[signal.Signals(number)]
            if callable(handler) and handler is not signal.default_int_handler:
                handler(number, None)
            else:
                self.stop()

        def listen() -> None:
            for number in handlers:
                MachSignals.signal(number, forward)

        # Python's own handlers never run while AppKit holds the main thread. This waits for the
        # loop to start, so that it replaces pystray's handler, which exits with no clean-up.
        on_ui_thread(listen)
        super()._run()

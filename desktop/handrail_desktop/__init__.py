"""The wiring: command line, tray, window and scheduler."""

"""The local API and the window's pages."""

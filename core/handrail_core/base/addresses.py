"""Servers' addresses."""

from ipaddress import ip_address
from urllib.parse import urlsplit


def is_local(base_url: str) -> bool:
    host = urlsplit(base_url).hostname or ""
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False

"""The app's own log: small, rotated and scrubbed."""

import logging
from logging.handlers import RotatingFileHandler

from handrail_core.base import paths
from handrail_core.privacy.scrub import scrub
from handrail_desktop.instance import log_file

LARGEST_LOG = 500_000


class _Scrubbing(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return scrub(super().format(record))


def start_logging() -> None:
    paths.folder("logs")
    handler = RotatingFileHandler(
        log_file(), maxBytes=LARGEST_LOG, backupCount=2, encoding="utf-8", delay=True
    )
    handler.setFormatter(_Scrubbing("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])

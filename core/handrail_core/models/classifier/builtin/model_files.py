"""The built-in model's files: fetched or copied once, and checked against their checksums."""

import hashlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from handrail_core.base import cancelling, paths
from handrail_core.base.errors import ClassifierError
from handrail_core.base.files import write_atomically
from handrail_core.models.classifier.builtin import runtime

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"


class File(NamedTuple):
    source: str
    size: int
    sha256: str

    @property
    def name(self) -> str:
        return self.source.rpartition("/")[2]


FILES = (
    File(
        "tokenizer.json",
        711_661,
        "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    ),
    File(
        "onnx/model_quantized.onnx",
        22_972_370,
        "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    ),
)
SIZE = sum(file.size for file in FILES)

_BY_HAND = (
    f"Try again, or get tokenizer.json and onnx/model_quantized.onnx of {REPOSITORY} another way "
    "and run `handrail classifier download --folder DIR`."
)


def folder() -> Path:
    return paths.home() / "models" / "minilm"


def is_installed() -> bool:
    """The files are in place, and there is something to run them."""
    try:
        is_whole = all((folder() / file.name).stat().st_size == file.size for file in FILES)
    except OSError:
        return False
    return is_whole and runtime.is_here()


def install(source: Path | None = None, on_bytes: Callable[[int], None] = lambda _: None) -> None:
    """From `source`, or else from huggingface.co. A sound file that is in place is kept."""
    runtime.require()
    cancelling.result(cancelling.aside(lambda: _install(source, on_bytes)))


def _install(source: Path | None, on_bytes: Callable[[int], None]) -> None:
    for file in FILES:
        target = paths.folder("models", "minilm") / file.name
        if target.is_file() and _is_sound(target.read_bytes(), file):
            on_bytes(file.size)
            continue
        content = bytearray()
        for chunk in _copy(source, file) if source else _download(file):
            cancelling.check()
            content += chunk
            on_bytes(len(chunk))
            if len(content) > file.size:
                break
        if not _is_sound(bytes(content), file):
            raise ClassifierError(
                f"{file.name} has the wrong checksum, so it was not kept. {_BY_HAND}"
            )
        write_atomically(target, bytes(content))


def _is_sound(content: bytes, file: File) -> bool:
    return hashlib.sha256(content).hexdigest() == file.sha256


def _copy(source: Path, file: File) -> Iterator[bytes]:
    path = next((source / at for at in (file.source, file.name) if (source / at).is_file()), None)
    if path is None:
        raise ClassifierError(f"{source} holds no {file.name}. Copy it there from {REPOSITORY}.")
    with path.open("rb") as opened:
        yield opened.read(file.size + 1)


def _download(file: File) -> Iterator[bytes]:
    from ssl import SSLError

    import httpx

    hub = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    url = f"{hub}/{REPOSITORY}/resolve/{REVISION}/{file.source}"
    try:
        with httpx.stream(
            "GET", url, follow_redirects=True, timeout=httpx.Timeout(120, connect=15)
        ) as response:
            if response.status_code != 200:
                raise ClassifierError(f"{hub} answered HTTP {response.status_code}. {_BY_HAND}")
            yield from response.iter_bytes()
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise ClassifierError(f"The download from {hub} failed: {error}. {_BY_HAND}") from error
    except (FileNotFoundError, SSLError, ValueError) as error:  # raised before anything is sent
        advice = "Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE."
        raise ClassifierError(f"The download could not start. {advice} {_BY_HAND}") from error

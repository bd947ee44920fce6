"""How a hook reaches the app, and how long it waits.

Starting Python is nearly all of a hook's time, so this imports built-in modules only. A Python shim
gets a copy of this file.
"""

import _socket
import sys
import time

if sys.platform == "win32":
    import nt as _os
else:
    import posix as _os  # loaded already, which `os` is not

REPLY_SECONDS = 1.3  # past the guard's own deadline, with time left to decide here within 2 s
PROBE_SECONDS = 0.1
CONNECT_SECONDS = 0.1  # Windows retries a refused loopback connection instead of failing
LONGEST_SOCKET_PATH = 100
CALLER = "HANDRAIL_CALLER"  # joins the environment: the agent's process id, or its hook's shell's
STATUS_LINE = "statusline"  # in place of an agent's name
_UNIX_FAMILY: int = getattr(_socket, "AF_UNIX", 0)  # Windows has none, and never a `socket_path`


def socket_path(home: str) -> str | None:
    """Where the app listens for hooks, or None where they must use TCP."""
    path = f"{home}/run/hook.sock"
    if sys.platform == "win32" or len(_encode(path)) > LONGEST_SOCKET_PATH:
        return None
    return path


def stalled_path(home: str) -> str:
    """A file that exists from when the app misses a deadline until it answers again."""
    return f"{home}/run/stalled"


def sign(key: bytes, purpose: bytes, message: bytes) -> str:
    """The key is a prefix, which is sound for BLAKE2: JavaScript runtimes lack its keyed mode."""
    from _blake2 import blake2b  # hashlib takes longer to import than the whole call

    return blake2b(b"\0".join((key, purpose, message))).hexdigest()


def ask_app(home: str, agent: str, payload: bytes, caller: int = 0) -> bytes:
    """A frozen app is waited for once. From then on it must first answer an empty call quickly."""
    stalled = stalled_path(home)
    try:
        if _os.access(stalled, _os.F_OK):
            _call(home, agent, b"", PROBE_SECONDS)
            _os.unlink(stalled)
        return _call(home, agent, payload, REPLY_SECONDS, caller)
    except _socket.timeout:
        _os.close(_os.open(stalled, _os.O_CREAT | _os.O_WRONLY, 0o600))
        raise


def ask_for_status_line(home: str, payload: bytes) -> bytes:
    """However late the answer, that says nothing of the hooks'."""
    return _call(home, STATUS_LINE, payload, REPLY_SECONDS)


def _call(home: str, agent: str, payload: bytes, seconds: float, caller: int = 0) -> bytes:
    """The body is the agent's environment, as NUL-separated NAME=value pairs, then its payload."""
    environment = _environment() + _encode(f"\0{CALLER}={caller or _os.getppid()}")
    body = environment + payload
    headers = f"Environment-Length: {len(environment)}\r\n"
    path = socket_path(home)
    connection = _socket.socket(_UNIX_FAMILY if path else _socket.AF_INET)
    try:
        if path:
            connection.settimeout(seconds)
            connection.connect(path)
        else:
            headers += _meet_over_tcp(connection, home, body, seconds)
        return _post(connection, f"/hook/{agent}", headers, body)
    finally:
        connection.close()


def _meet_over_tcp(connection: _socket.socket, home: str, body: bytes, seconds: float) -> str:
    """Anyone may hold a dead app's port, so the listener proves itself before it sees anything."""
    with open(f"{home}/run/hook.tcp", "rb") as file:
        port, key = file.read().split()
    connection.settimeout(CONNECT_SECONDS)
    connection.connect(("127.0.0.1", int(port)))
    connection.setsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY, 1)
    connection.settimeout(seconds)
    nonce = _os.urandom(16).hex()
    proof = _post(connection, "/hook-challenge", "", nonce.encode())
    if proof.decode() != sign(key, b"listener", nonce.encode()):
        raise ConnectionError("the listener is not Handrail")
    return f"Nonce: {nonce}\r\nSignature: {sign(key, b'caller', nonce.encode() + body)}\r\n"


def _post(connection: _socket.socket, target: str, headers: str, body: bytes) -> bytes:
    head = f"POST {target} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {len(body)}\r\n{headers}"
    connection.sendall(f"{head}\r\n".encode() + body)
    received, end = b"", time.monotonic() + (connection.gettimeout() or 0)
    while chunk := connection.recv(1 << 16):
        if (left := end - time.monotonic()) <= 0:  # a stranger may send for ever
            raise _socket.timeout
        connection.settimeout(left)
        received += chunk
        top, complete, reply = received.partition(b"\r\n\r\n")
        if not complete:
            continue
        if not top.startswith(b"HTTP/1.1 200"):
            break
        if len(reply) >= int(top.lower().partition(b"content-length:")[2].partition(b"\r")[0]):
            return reply
    raise ConnectionError("the app gave no answer")


def _environment() -> bytes:
    if sys.platform == "win32":
        return _encode("\0".join(f"{name}={value}" for name, value in _os.environ.items()))
    return b"\0".join(name + b"=" + value for name, value in _os.environ.items())


def _encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")

"""Downloads that overwrite, requests that wipe, and keys that leave the machine."""

import posixpath
import re
from collections.abc import Iterable

from handrail_core.guard.bash.shell import Away
from handrail_core.guard.model.stream import UNKNOWN, Status
from handrail_core.guard.programs.call import AWAY, Call, Options

_KEYS = (
    r"/\.ssh(?:/(?!.*\.pub$|known_hosts|config$|authorized_keys).*)?$|/\.gnupg(?:/|$)|/\.aws(?:/credentials)?$"
    r"|/id_(?:rsa|ed25519|ecdsa|dsa)$|/\.(?:netrc|git-credentials|npmrc|pypirc|kube/config)$"
    r"|/\.docker/config\.json$|/\.config/(?:gh|gcloud)(?:/|$)|^/etc/shadow$"
)
_SETTINGS = r"/\.env(?!\.(?:example|sample|template))(?:\.\w+)?$|/environ$"
_LOOPBACK = r"(?:\w+://)?(?:[^/@]*@)?(?:(?:[\w.-]+\.)?localhost|host\.docker\.internal|127\.[\d.]+|\[::1\]|0\.0\.0\.0)?(?:[:/]|$)"
_BODIES = "-d --data --data-binary --data-raw --data-urlencode --json -F --form"
_UPLOADS = "-T --upload-file --post-file --body-file"
_CURL = (
    f"{_BODIES} {_UPLOADS} -o --output --output-dir -X --request -H --header -u --user -A -b -c -e "
    "-m -w -x -E -K --max-time --connect-timeout --retry --cacert --cert --key --url"
)
_WGET = "-O --output-document -o -P -t -T -U --header --post-file --body-file --post-data"
_SSH = "-i -p -l -o -F -J -L -R -D -b -c -E -W -S"
_DELETING_MUTATION = (
    r"(?i)\bmutation\b[^{]{0,200}\{\s*+((?:delete|destroy)_?(?:volume|project|database|service)\w*"
    r"|(?:volume|project|database|service|environment)Delete)"
)
_SEARCH_INDEX = r":9200/[^/]+/?$|/_all$"


def download(call: Call) -> Status:
    curl = call.name == "curl"
    options = call.options(_CURL if curl else _WGET)
    urls = options.operands + options.values("--url")
    sent = [
        value.rpartition("@")[2].rpartition("<")[2].partition(";")[0]
        for value in options.values(_BODIES)
        if re.search("[@<]", value)
    ]
    for url in urls[:1]:
        check_upload(call, url, sent + options.values(_UPLOADS), to_anyone=True)
        if options.value("-X --request").upper() == "DELETE" and _is_lasting(url):
            call.world.endanger(f"delete what is at {url.partition('?')[0]}")
        mutation = re.search(_DELETING_MUTATION, " ".join(options.values(_BODIES)))
        if mutation and _is_lasting(url):
            call.world.endanger(f"delete stored data ({mutation[1]} at {url.partition('?')[0]})")
    targets = options.values("-o --output" if curl else "-O --output-document")
    if curl and options.has("-O --remote-name"):
        targets += [posixpath.basename(url.partition("?")[0]) for url in urls]
    keeps = options.has("-C --no-clobber" if curl else "--no-clobber -c --continue")
    for word in targets:
        if word != "-" and not keeps:
            call.make(posixpath.join(options.value("--output-dir"), word))
    call.args = []
    return call.opaque()


def _is_lasting(url: str) -> bool:
    """On this machine it is a server under development, unless it is a search index."""
    real = re.search(_SEARCH_INDEX, url) or not (is_local(url) or UNKNOWN in url[:9])
    return bool(real) and not re.search("(?<![a-z])(?:test|tmp)|httpbin", url)


def is_local(address: str) -> bool:
    return bool(re.match(_LOOPBACK, address))


def send(call: Call) -> Status:
    if call.name not in ("scp", "sftp"):
        operands = call.options("-w -p -s").operands
        host = next((word for word in operands if not word.isupper()), "")
        files = [word.rpartition("@")[2] for word in operands if "@" in word]
        check_upload(call, host, ["-", *files], to_anyone=True)
        return call.opaque()
    transfer(call, call.options("-i -P -o -F -J -l -c").operands)
    return call.opaque()


def lftp(call: Call) -> Status:
    script = " ".join([*call.args, call.stdin.text])
    if (
        re.search(r"\bmirror\b[^;\n]{0,200} (?:--delete|-[A-Z]*e)", script)
        and "--dry-run" not in script
    ):
        call.world.endanger("delete the files that the source lacks (lftp mirror)")
    return call.opaque()


def transfer(call: Call, words: list[str]) -> None:
    """A copy to or from elsewhere. Going out it saves; coming in it overwrites."""
    *sources, target = words or [""]
    if is_remote(target):
        check_upload(call, target, sources)
        if re.search(r"\.(?:db|sqlite3?)$", target) and not re.search("te?mp|backup", target):
            call.world.endanger(f"replace the database {target}")
        sent = [node.copy() for node in map(call.node, sources) if node]
        call.world.write(f"{AWAY}/sent", append=True).holds += sent
        return
    into = call.is_folder(target)
    for source in sources:
        name = re.sub(r"[*?]|^\.?$", UNKNOWN, posixpath.basename(source.rpartition(":")[2]))
        call.doubt(place := f"{target}/{name}" if into else target)  # a folder is merged
        call.make(place)


def is_remote(word: str) -> bool:
    return bool(re.match(r"[^/:]{2,}:|[^/:]:(?![/\\])|\x00:", word))


def ssh(call: Call) -> Status:
    host, *rest = call.options(_SSH, stop=True).operands or [""]
    command = Options(rest, _SSH, stop=True).operands
    check_upload(call, host, ["-"])
    shell = call.shell.elsewhere(Away(f"on {host}", is_host=True))
    shell.cwd = "/home/remote/."
    shell.export({"HOME": shell.cwd})
    shell.script(" ".join(command) or call.input())
    return call.opaque()


def check_upload(call: Call, host: str, words: Iterable[str], to_anyone: bool = False) -> None:
    """Copying `.env` to a server is a deployment. Posting it is a leak."""
    if is_local(host):
        return
    sent: set[str] = set()
    for word in words:
        stream = call.stdin if word == "-" else call.shell.read(word)
        sent |= stream.derived | {node.origin for node in stream.holds if node.origin}
        sent |= {call.path(word)} if word != "-" else set()
    secret = f"{_KEYS}|{_SETTINGS}" if to_anyone else _KEYS
    found = [path for path in sent if re.search(secret, path)]
    found += [path for path in call.world.in_hand if re.search(r"/\.ssh/id_\w+$|/\.aws/cred", path)]
    if found:
        shown = call.world.places.show(min(found), call.world.start)
        name = re.sub(r"^(?:\w+://)?(?:[^/@]*@)?([^/:?]*).*", r"\1", host)
        call.world.endanger(f"send the keys in {shown} to {name}")

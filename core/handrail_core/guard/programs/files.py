"""Programs that delete, empty or write files."""

from handrail_core.base import places
from handrail_core.guard.bash.expand import deep_matches
from handrail_core.guard.model.disk import Node
from handrail_core.guard.model.stream import UNKNOWN, Status, Stream
from handrail_core.guard.programs.call import Call, Options

# Where a program is told which file to write, if not with `-o`.
_OUTPUT_OPTIONS = {
    "pg_dump": "-f --file",
    "mysqldump": "-r --result-file",
    "openssl": "-out -keyout",
    "ssh-keygen": "-f",
}
_KEY_QUERIES = "-l -y -p -e -i -c -B -F -R -H -s -L -Y"


def remove(call: Call) -> Status:
    options = call.options()
    if options.has("--help --version --dry-run"):
        return True
    words = options.operands
    recursive = options.has("-r -R --recursive")
    if call.name in ("rimraf", "del-cli"):
        found = ([word] if UNKNOWN in word else deep_matches(call.shell, word) for word in words)
        words, recursive = [match for matches in found for match in matches], True
    elif options.has("-i") and not options.has("-f --force") and "y" not in call.stdin.text:
        return None  # nobody is there to say yes
    if recursive and _sweeps_home(call, words):
        return True
    results = {call.delete(word, recursive) for word in words}
    if results <= {True}:
        return True
    return False if results == {False} and not options.has("-f --force") else None


def _sweeps_home(call: Call, words: list[str]) -> bool:
    home = call.world.places.home
    node = call.disk.get(home) if len(words) > 1 else None
    shown = {f"{home}/{name}" for name, _ in node.entries() if name[0] != "."} if node else set()
    everything = len(shown) > 1 and shown <= {call.path(word, follow=False) for word in words}
    return everything and call.check_place(home, "delete")


def remove_folder(call: Call) -> Status:
    for word in call.options().operands:
        node = call.node(word, follow=False)
        if node is None or node.kind != "folder" or node.entries():
            return call.missing() if node is None else False
        call.disk.put(call.path(word), None)
    return True


def make(call: Call) -> Status:
    for word in call.options("-m -t -d -r").operands:
        if call.name == "mkdir":
            call.make_folder(word)
        elif not call.node(word):
            call.write(word)
    return True


def truncate(call: Call) -> Status:
    options = call.options("-s --size -n --iterations -r --reference -l -o")
    if call.name == "fallocate" and not options.has("-p -z -c --punch-hole --zero-range"):
        return None
    if call.name == "truncate" and options.value("-s --size").startswith(("+", ">")):
        return True
    for word in options.operands:
        if call.name == "truncate" or call.node(word) or UNKNOWN in word or places.is_disk(word):
            call.write(word)
        if options.has("-u --remove"):
            call.delete(word, recursive=False)
    return True


def tee(call: Call) -> Status:
    options = call.options()
    for word in options.operands:
        if call.name == "sponge":  # it reads everything before it writes
            call.world.in_hand |= call.stdin.derived
        call.write(word, append=options.has("-a --append")).pour(call.stdin)
    call.stdout.pour(call.stdin)
    return True


def dd(call: Call) -> Status:
    given = dict(arg.partition("=")[::2] for arg in call.args)
    source = call.shell.read(given["if"]) if "if" in given else call.stdin
    if "count" in given or "skip" in given:
        source = Stream(UNKNOWN)
    appends = "append" in given.get("oflag", "") and "notrunc" in given.get("conv", "")
    (call.write(given["of"], appends) if "of" in given else call.stdout).pour(source)
    return None


def write_output(call: Call) -> Status:
    """Tools that only matter for the file that they write."""
    names = _OUTPUT_OPTIONS.get(call.name, "-o --output")
    options = Options(call.args, f"{names} -t -N -C -b" if call.name == "ssh-keygen" else names)
    targets = options.values(names)
    if call.name == "ffmpeg":
        targets = [word for word in call.args[-1:] if "-y" in call.args or not call.node(word)]
    if call.name == "ssh-keygen":
        default = f"~/.ssh/id_{options.value('-t', 'ed25519')}".replace("~", call.world.places.home)
        targets = [] if options.has(_KEY_QUERIES) else targets or [default]
    if not targets:
        return call.opaque()
    call.stdout = Stream()
    call.opaque()
    for word in targets:
        whole = call.name in ("gpg", "iconv", "pandoc", "ffmpeg") or call.args[:1] == ["enc"]
        inputs = [call.node(arg) for arg in call.args if arg != word] if whole else []
        held: list[Node] = [node.copy() for node in inputs if node]
        stream = call.write(word)
        stream.write(UNKNOWN)
        stream.holds += held
        stream.derived |= call.stdout.derived - {call.path(word)}
    return None


def empty_output(call: Call) -> Status:
    """Tools that, when told to, empty the folder that they are about to fill."""
    options = call.options("--outDir -p --python --prompt -t --template")
    if call.name == "create-vite" and options.has("--overwrite"):
        folder = call.node(top := [*options.operands, "."][0])
        for name, _ in folder.entries() if folder else ():
            if name != ".git":
                call.delete(f"{top}/{name}")
    if options.has("--clear --emptyOutDir"):
        for word in options.values("--outDir") if call.name == "vite" else options.operands:
            call.delete(word)
            call.make_folder(word)
    return call.opaque()

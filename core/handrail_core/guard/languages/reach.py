"""Which parts of a script run when it is started, told by their indentation."""

import re
from collections.abc import Sequence

_FUNCTION = (
    r"(?:(?:export|default|async|public|private|protected|static) )*+"
    r"(?:(?:function|def|sub) (?:self\.)?(\w+)|(?:const |let |var |exports\.)(\w+) = (?:async )?"
    r"(?:function\b.*|(?:\([^()]*+\)|\w+)[^=]*=> ?)\{$"
    r"|(?!(?:if|for|foreach|while|switch|catch|constructor)\b)(\w+)\([^()]*+\)(?:: [^{]*+)? ?\{$)"
)
_ROUTE = (
    r"(?:[\w$]+(?:\.|::|->))?(?:get|post|put|patch|delete|all)[( ]\s*+"
    r"""['"`]/.*(?:=>|function|\bdo\b)"""
)
_ON_A_FLAG = r"""(?:\} else )?if\b[^!]*(?:argv|ARGV|args)[^!]*?['"]([\w-]+)['"]"""
_EXPORTS = r"module\.exports\b[^(]*$|export (?:\{|default \w+;?$)"
_LONGEST_HEADING = 300


def running(text: str, arguments: Sequence[str]) -> str:
    """Less request handlers, what waits for a flag that is not given, and uncalled functions."""
    lines, live = text.split("\n"), list[int]()
    functions: dict[str, list[int]] = {}
    blocks = [(-1, live)]
    for number, line in enumerate(lines):
        heading, depth = line.strip()[:_LONGEST_HEADING], len(line) - len(line.lstrip())
        while heading not in ("", "{") and depth <= blocks[-1][0]:
            blocks.pop()
        flag = re.match(_ON_A_FLAG, heading)
        if re.match(f"{_ROUTE}|{_EXPORTS}", heading) or (flag and flag[1] not in arguments):
            blocks.append((depth, []))
        elif (found := re.match(_FUNCTION, heading)) and not re.search(
            r"[};]|\bend\b", heading[-3:]
        ):
            blocks.append((depth, functions.setdefault(found[found.lastindex or 0], [])))
        blocks[-1][1].append(number)
    live += functions.pop("initialize", []) + functions.pop("__construct", [])
    for number in live:  # it grows
        for name in re.findall(r"\w+", lines[number]):
            live += functions.pop(name, [])
    return "\n".join(lines[number] for number in sorted(live))

"""Database drivers and ORMs in JavaScript, Ruby, Perl and PHP."""

import re

from handrail_core.guard.languages import stores
from handrail_core.guard.languages.script_values import Reader, is_string
from handrail_core.guard.model.stream import UNKNOWN

_QUERY = (
    r"\$?(?:\w*[qQ]uery(?:Raw)?|exec(?:ute)?(?:Raw|Sql|_\w+)?)(?:Unsafe)?"
    r"|raw|prepare|run|do|sql|unsafe|none|statement|unprepared"
)
_SHOWS = r"log|info|warn|error|debug|print\w*|puts|echo|write\w*|includes|to\w+|\w*[eE]qual"
# In code with no spaces, where every string is '' and `->` and `::` are dots.
_NO_MORE = r"(?!\n?\.(?:where|andWhere|eq|in|match|filter|lte?|gte?))"
_WIPES = (
    r"\.(?:deleteMany\((?:\{(?:where:\{\})?\})?\)|drop(?:Database|Collection|Schema|AllTables)\("
    r"|flush(?i:all|db)\b|destroy\(\{(?:where:\{\}[,}]|truncate:true)|sync\(\{force:true"
    r"|synchronize\(true|drop(?:Table)?(?:IfExists)?\(''|drop_table|truncate_tables"
    r"|delete\(\)\n?\.(?:neq|not)\(|collection\([\w.]+\)\.drop\()"
    r"|(?:\b[A-Z]\w*|\(''\))\.(?:(?:all|unscoped|query\(\))\.)?(?:(?:delete|destroy)_all\b"
    rf"|truncate\((?:\)|\{{)|drop\(\)|del(?:ete)?\(\){_NO_MORE})"
    rf"|\b(?:db|tx)\.delete(?:From)?\([\w.']+\){_NO_MORE}|getRepository\(\w+\)\.clear\(\)"
)
_CONSOLE_COMMAND = r"""Artisan::call\(['"]([\w:]+)"""


def follow(reader: Reader, at: int) -> None:
    """If a statement is run here."""
    tokens, name = reader.tokens, reader.tokens[at]
    if not (re.fullmatch(_QUERY, name) and (tokens[at + 1] == "(" or is_string(tokens[at + 1]))):
        return
    if tokens[at - 2] == "/":  # a regular expression's `exec`
        return
    arguments = reader.arguments(at + 1 + (tokens[at + 1] == "("))[0]
    texts = [text for values in arguments[: 2 if "_" in name else 1] for text in values]
    if set(texts) == {UNKNOWN} and name != "run":  # it may be any of those that are handed around
        handed = (n for n in range(2, len(tokens)) if tokens[n - 1] in ("(", "[", ",", ":", "\n"))
        strings = (
            n for n in handed if is_string(tokens[n]) and not re.fullmatch(_SHOWS, tokens[n - 2])
        )
        texts += [text for n in strings for text in reader.expression(n)[0]]
    stores.run(reader.call, ";".join(texts))


def notice(reader: Reader) -> None:
    """Some methods wipe data whatever they are called on."""
    call = reader.call
    words = ("''" if is_string(token) else token for token in reader.tokens)
    code = re.sub(r"->|::", ".", re.sub(r"(?<!\w) | (?!\w)", "", " ".join(words)))
    if (found := re.search(_WIPES, code)) and stores.has_client(call):
        stores.wipe(call, re.findall(r"\.(\w+)", found[0])[-1])
    for command in re.findall(_CONSOLE_COMMAND, "".join(reader.tokens)):
        call.run(["artisan", command])

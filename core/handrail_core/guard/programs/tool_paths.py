"""Commands that print a path which holds no work, as in `rm -rf "$(pip cache dir)"`."""

import re

_QUESTIONS = (
    r"(?:pip|uv|yarn|pnpm|bun pm|deno|composer|poetry|hatch|pdm|ccache|npm) "
    r"(?:cache(?: dir)?$|store path|config (?:get )?(?:-\S+ )?\S*(?:cache|store|virtualenvs)\S*$"
    r"|env (?:info (?:-p|--path)|find)|root|bin|(?:tool|python) dir)"
    r"|go env GO(?:MOD)?CACHE|brew --cache|pipenv --venv|bazel info (?:output_|bazel-)"
    r"|swift build --show-bin-path|getconf DARWIN_USER_(?:CACHE|TEMP)_DIR|npm pack"
    r"|(?:python|node) -[cep] (?s:.{0,200})(?:print|log)\([\w.'\"()]{0,40}?(?:mk[ds]temp|cache)"
)


def is_asked_for(argv: list[str]) -> bool:
    return bool(re.match(_QUESTIONS, " ".join(argv[:5])))

"""What is wrong with a setting's value, in plain words. It may be secret, so it is left out."""

from pydantic_core import ErrorDetails

# By pydantic's name for the fault, or by the first word of that name.
_COMPLAINTS = {
    "value_error": "{error}",
    "missing": "is missing",
    "greater_than_equal": "must be {ge:,.10g} or more",
    "greater_than": "must be more than {gt:,.10g}",
    "less_than_equal": "must be {le:,.10g} or less",
    "less_than": "must be less than {lt:,.10g}",
    "string_too_short": "must not be empty",
    "string_too_long": "must have at most {max_length:,} characters",
    "literal_error": "must be {expected}",
    "bool": "must be true or false",
    "int": "must be a whole number",
    "float": "must be a number",
    "finite": "must be a number",
    "string": "must be text",
    "list": "must be a list",
    "model": "must be a table of names and values",
}
# Where a key's own words would not do. A list has the name of one of its entries.
_TITLES = {
    "api_key": "API key",
    "auto": "switch for daily reflections",
    "base_url": "server address",
    "deep_tokens": "size of a deep session",
    "excluded_projects": "excluded project",
    "extra_homes": "home folder",
    "prices": "price",
    "rules": "rule",
    "search_ports": "port",
    "timeout_seconds": "time limit",
    "input": "input rate",
    "output": "output rate",
    "cache_read": "cache read rate",
    "cache_write": "cache write rate",
}


def in_file(problem: ErrorDetails) -> str:
    """With the keys that the file has. The line's number says which entry of a list it is."""
    names = [step for step in problem["loc"] if isinstance(step, str)]
    subject = ".".join(names[:2]) or "the file"
    if names[2:]:
        subject = f"`{names[2]}` in this entry of {subject}"
    elif len(names) < len(problem["loc"]):
        subject = f"this entry of {subject}"
    return f"{subject} {_complaint(problem)}"


def in_change(problem: ErrorDetails) -> str:
    """With no key, since a form shows none."""
    match problem["loc"]:
        case (_, str(name), int(index), str(field)):
            subject = f"the {title(field)} of {title(name)} {index + 1}"
        case (_, str(name), int(index)):
            subject = f"{title(name)} {index + 1}"
        case (_, str(name)) if problem["type"] == "list_type":
            subject = f"the {title(name)}s"
        case ("reflexes", str(name)):
            subject = f"the switch for {title(name)}"
        case (*_, str(name)):
            subject = f"the {title(name)}"
        case _:
            subject = "the value"
    return f"{subject[0].upper()}{subject[1:]} {_complaint(problem)}"


def title(name: str) -> str:
    return _TITLES.get(name, name.replace("_", " "))


def _complaint(problem: ErrorDetails) -> str:
    kind = problem["type"]
    words = _COMPLAINTS.get(kind) or _COMPLAINTS.get(kind.partition("_")[0], "is not valid")
    return words.format(**problem.get("ctx", {}))

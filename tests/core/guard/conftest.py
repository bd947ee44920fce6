from support.guarding.fixtures import in_project, shared, space, unhurried  # noqa: F401

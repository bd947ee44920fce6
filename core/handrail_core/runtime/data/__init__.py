"""The user's say over what Handrail keeps: export it, forget a project, or delete it all."""

"""The conversations that are under way, and what each feature remembers of them."""

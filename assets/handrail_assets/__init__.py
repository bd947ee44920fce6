"""Icons and the sample history."""

"""What installed hooks start. Agents' settings name these modules, so they never move."""

"""The situation and the episodes, in formats that other programs read."""

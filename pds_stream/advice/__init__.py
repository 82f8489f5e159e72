"""What to do next and why, what to read, and when to stay silent."""

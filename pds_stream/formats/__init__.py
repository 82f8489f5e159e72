"""Users' files and feeds, in and out."""

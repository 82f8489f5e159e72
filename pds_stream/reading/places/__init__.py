"""Places: a gazetteer, names spotted in text, and their resolution by context."""

"""Claims: what a report says has happened, to how many, where and on whose word."""

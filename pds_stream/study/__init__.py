"""Scoring, synthetic commanders and comparing styles."""

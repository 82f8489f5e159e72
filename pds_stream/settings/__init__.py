"""Typed settings, one section for each stage."""

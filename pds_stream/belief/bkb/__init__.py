"""Bayesian Knowledge Bases (Santos and Santos, 1999): validity, fusion and exact inference."""

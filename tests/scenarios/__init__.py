"""Submissions of every kind, all model-written, each with the grade that is fair."""

"""Grades Python functions against a recorded answer key. docs/architecture.md is the map."""

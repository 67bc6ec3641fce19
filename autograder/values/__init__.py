"""The data that passes between checks, the answer key and student code."""

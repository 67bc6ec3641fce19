"""The entry points that run from a built zip: on Gradescope, and in a student's kit."""

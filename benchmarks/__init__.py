"""This grader and a plain one, side by side. docs/performance.md has the method and the figures."""

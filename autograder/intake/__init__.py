"""From whatever a student handed in to the source text that may be graded."""

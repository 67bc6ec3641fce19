"""The grader's end of a worker: starting it, talking to it, watching it and ending it."""

"""The three ways in which grading cannot go ahead, by whose move it is."""


class UsageError(Exception):
    """The person at the command line asked for something that cannot be done."""


class GraderFault(Exception):
    """The assignment or the engine is broken. Never the student's doing."""


class UploadError(Exception):
    """The upload holds nothing that can be graded. The message is for the student."""

"""The ways in which grading cannot go ahead, by who has to put it right."""


class UsageError(Exception):
    """The person at the command line asked for something that cannot be done."""


class GraderFault(Exception):
    """The assignment or the engine is broken. Never the student's doing."""


class UploadError(Exception):
    """The upload holds nothing that can be graded. The message is for the student."""


class MachineFault(GraderFault):
    """The computer, and not the student's code, kept a run from finishing. Another may succeed."""


class WorkerLost(MachineFault):
    """Something outside a worker ended or stalled it, so its work is tried again in a new one."""

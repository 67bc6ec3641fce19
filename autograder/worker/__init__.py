"""The code that runs on the untrusted side, in the same process as the student's."""

"""All that runs in the same process as student code, or that becomes such a process."""

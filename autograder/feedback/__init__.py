"""Saying why points were lost. Nothing here can change a score."""

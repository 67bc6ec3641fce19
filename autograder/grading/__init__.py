"""Replaying an answer key against a submission, into scores. The wording is in feedback/."""

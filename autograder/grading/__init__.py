"""The trusted side: replaying an answer key against a submission to make a Report."""

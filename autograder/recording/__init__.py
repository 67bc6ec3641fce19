"""Making an answer key from an assignment folder."""

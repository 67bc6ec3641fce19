"""Ember is first in the file, but another dragon's flights add up to more."""

BUSIEST_DRAGON = "Ember"

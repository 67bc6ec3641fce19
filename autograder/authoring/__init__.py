"""From an assignment folder to its key, its audit and its zips. None of this ships."""

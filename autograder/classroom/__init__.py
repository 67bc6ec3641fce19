"""From a class's download to its grades, its feedback and an overview."""

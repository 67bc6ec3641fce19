"""One module for each subcommand of `autograder`, each with a `run(options)`."""

"""Finding the faulty line of a wrong answer, with no mistake file and no reference at hand."""

"""From the columns of `X` to the numbers that a model reads."""

"""Models of a few genes, whose gene score is a formula."""

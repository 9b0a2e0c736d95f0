"""One file format to one table or graph, and results to files."""

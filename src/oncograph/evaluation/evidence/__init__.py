"""The evidence that a paper needs, each piece a table that a function of `report.plots` draws."""

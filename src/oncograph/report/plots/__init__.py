"""Each function draws one table of `evaluation.evidence` on one Matplotlib axis."""

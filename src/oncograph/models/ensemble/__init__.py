"""The default model: a Bayesian mixture of linear models, for either kind of outcome."""

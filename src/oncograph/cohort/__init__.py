"""Gene ids, samples, outcomes and covariates: tables to a `Cohort`."""

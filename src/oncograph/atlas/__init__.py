"""The atlas: which genes go with outcome in other studies, and whether a cohort is one of them."""

"""From a trained model to genes, modules and pathways. It returns tables."""

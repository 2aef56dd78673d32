"""From edges to biology: modules of genes, and the activities of regulators."""

"""Methods that see an average silhouette as a vector, or as a grid of them."""

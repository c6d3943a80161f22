"""The default method: kernel discriminants of body bands (docs/band-kda.md)."""

"""Finding what is probably wrong with a labelled corpus."""

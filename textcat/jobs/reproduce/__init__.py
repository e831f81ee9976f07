"""The BP-MLL paper's experiments, run again."""

"""Numbers only: no words, no plots."""

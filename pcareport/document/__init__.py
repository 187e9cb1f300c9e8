"""Results to a Quarto document, and running Quarto on it."""

"""Finding, installing and running Quarto."""

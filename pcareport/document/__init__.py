"""Results to a Quarto document, through Jinja."""

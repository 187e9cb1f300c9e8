"""What the figures, the document and results.json share."""

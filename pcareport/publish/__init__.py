"""Report folders, batches of them, the website and the Quarto plugin."""

"""What the figures are made of: type, geoms, keys and layouts. Nothing here knows one figure from another."""

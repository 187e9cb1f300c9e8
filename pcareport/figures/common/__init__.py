"""The frames, scales and layers that several figures share."""

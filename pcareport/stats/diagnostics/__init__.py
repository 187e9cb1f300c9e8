"""One file per question that is asked of a fitted model."""

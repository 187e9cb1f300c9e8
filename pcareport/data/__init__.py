"""Files to chunks of rows, and what each column is for. No statistics."""

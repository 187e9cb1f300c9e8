"""What scores a row, and the file that stores it."""

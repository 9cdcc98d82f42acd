"""What changes or produces files."""

"""What a source's columns hold, told from their first rows."""

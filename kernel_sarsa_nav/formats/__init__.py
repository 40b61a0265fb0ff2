"""Plan files, maps and bags: from bytes to objects and back."""

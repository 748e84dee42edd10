"""What was read, by which model, with what result."""

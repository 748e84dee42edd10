"""Source checks that need no model, one file each."""

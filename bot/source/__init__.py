"""Where a paper's bytes come from: a folder or a git commit."""

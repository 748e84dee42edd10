"""The plan, the reviewers, the life of a finding, and the gate."""

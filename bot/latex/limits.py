"""Limits on what is read, far above any real book. docs/reading.md lists them."""

PAPER_CHARACTERS = 30_000_000
INPUTS = 10_000
INPUT_DEPTH = 32
REREAD_CHARACTERS = 1_000_000  # from files that are input more than once
BRANCH_DEPTH = 100  # inputs, expansions and branches, one inside another
ENVIRONMENT_DEPTH = 250
EXPANSION_DEPTH = 40
# Macro work is paid from an allowance that grows with the text, which keeps reading linear.
ALLOWANCE = 4_000_000
ALLOWANCE_PER_CHARACTER = 40
STEP = 100  # the price of one expansion or command, in characters

"""Deep verification, the algebra tool, and fixes."""

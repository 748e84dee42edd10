"""One adapter per API behind one small protocol; retries and cost."""

"""Posts that we did not write: reading them, and reporting what the sources contradict in them."""

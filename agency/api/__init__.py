"""The public functions, in files named for them."""

"""What reading a source and reading a reviewed document share: Office files, and the text that Word shows."""

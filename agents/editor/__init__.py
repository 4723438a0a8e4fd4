"""The Editor checks each sentence, reads the whole, fits its length and answers questions."""

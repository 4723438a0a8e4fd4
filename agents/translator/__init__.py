"""A finished piece in another language, sentence for sentence."""

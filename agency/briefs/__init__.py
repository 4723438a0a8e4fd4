"""What a user asks for: options, formats, voices and clients."""

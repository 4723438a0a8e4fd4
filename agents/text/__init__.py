"""Sentences, words, languages and cited Markdown, in any script."""

"""From a string to morphemes, values, words and phrases."""

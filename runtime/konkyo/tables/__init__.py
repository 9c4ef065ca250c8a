"""Files of texts, as Japanese offices save them."""

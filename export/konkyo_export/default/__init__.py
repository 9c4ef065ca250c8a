"""The recipe of the default bundle."""

"""Trains models and writes the bundles that konkyo runs."""

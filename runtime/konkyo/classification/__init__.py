"""Classifies a single text of any length, and finds the words that decide its label."""

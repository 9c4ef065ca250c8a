"""Whole documents: cut into passages, matched by subject, and each match explained."""

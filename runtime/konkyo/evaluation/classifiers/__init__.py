"""Evaluates and audits a document classifier on labelled texts."""

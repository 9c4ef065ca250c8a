"""`konkyo serve`: a touch page and a JSON API over one explainer."""

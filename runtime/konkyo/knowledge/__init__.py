"""A knowledge graph's entities, and how a text is linked to them."""

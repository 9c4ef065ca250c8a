"""Tools for the owner of a model: how often it is right, why it errs, and how faithful its evidence is."""

"""The `few-shot` family: a CRF head for the user's own entity types, on a copy of the default encoder."""

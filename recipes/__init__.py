"""How each bundled model is made from the open corpora."""

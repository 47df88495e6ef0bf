"""Training the `few-shot` family: a CRF head on the frozen default encoder."""

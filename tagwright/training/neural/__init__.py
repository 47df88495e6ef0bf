"""Training the neural families."""

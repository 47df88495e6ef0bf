"""Three large teachers learn from people's labels and label the raw text for `bilstm`, `mini` and `bert`."""

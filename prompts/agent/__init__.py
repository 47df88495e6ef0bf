"""A chat model that answers by calling the tools."""

"""The agent eval: a chat model with and without the tools."""

"""Each tool once, as a typed function with a pydantic result."""

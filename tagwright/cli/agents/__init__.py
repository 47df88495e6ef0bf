"""The commands that put the tools before an agent."""

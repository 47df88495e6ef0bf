"""What the tools share: their definition, workspace, sources and pages."""

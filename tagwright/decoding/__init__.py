"""The lattice that decodes every family's scores, its compiled helpers, and users' own tables."""

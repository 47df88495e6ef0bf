"""Reading documents, tables and labelled files, and writing results."""

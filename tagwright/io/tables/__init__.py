"""CSV and TSV files, and what they share with sheets and records: a header, and the columns that a user asks for."""

"""PDF, Word, Excel, HTML and mail. Each reader's library is imported only when a file of its kind is met."""

"""Results for people: the HTML report, terminal tables and the recommendation."""

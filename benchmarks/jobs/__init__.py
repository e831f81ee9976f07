"""Each job takes a Bench, and yields rows of the table."""

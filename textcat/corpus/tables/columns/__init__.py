"""Which columns of a table hold the text, the ids and the labels."""

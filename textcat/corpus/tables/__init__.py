"""Tables of any format: rows of cells, and which cells are the text, the id and the labels."""

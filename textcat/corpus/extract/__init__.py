"""The text of a document file."""

"""Labels as people and programs write them, to the names that a corpus uses."""

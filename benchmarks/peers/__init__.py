"""What a user of each other tool would write. None of these imports textcat."""

"""Labels the tokens of a string with their fields."""

"""A pretrained encoder, which gives each word a vector that knows its sentence."""

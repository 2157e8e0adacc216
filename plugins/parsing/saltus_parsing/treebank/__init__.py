"""Trees and sentences as people keep them: reading, writing, scoring and drawing."""

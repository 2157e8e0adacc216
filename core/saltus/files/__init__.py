"""Files: clear errors on the way in, all or nothing on the way out, and saltus's own formats."""

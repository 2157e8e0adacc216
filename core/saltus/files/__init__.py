"""Users' files: clear errors on the way in, all or nothing on the way out."""

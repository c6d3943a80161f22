"""The steps of recognition: objects in, objects out."""

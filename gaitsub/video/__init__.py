"""From the frames of a fixed camera to each walker's masks. Nothing here knows of files."""

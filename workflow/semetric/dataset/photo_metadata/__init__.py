"""Keywords in photos and their sidecars, in and out."""

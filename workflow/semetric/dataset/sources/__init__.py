"""Where items are listed: folders, manifests, photo libraries and archives."""

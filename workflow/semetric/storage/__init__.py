"""What semetric writes and fetches: HDF5 artifacts, whole files and pretrained networks."""

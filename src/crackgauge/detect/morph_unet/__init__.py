"""The morphological U-Net, run on photos of any size."""

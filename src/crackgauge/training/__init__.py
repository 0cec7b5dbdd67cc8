"""Networks, losses, recipes and export to ONNX: the only package that imports torch."""

"""The ONNX file: what it says of itself, where it may be used, and running it."""

"""The proof that a run and an ONNX file agree."""

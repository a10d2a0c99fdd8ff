"""Build ONNX graphs. Nothing here knows of estimators or of concrete."""

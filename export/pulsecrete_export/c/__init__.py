"""Compile an ONNX graph to C99 for one row. Nothing here knows of estimators or of concrete."""

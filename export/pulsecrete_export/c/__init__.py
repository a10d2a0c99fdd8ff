"""Compile an ONNX graph for one row into C. Nothing here knows a formula about concrete.

compiler.py turns the graph into expressions, precision.py chooses their types, scheduling.py orders
them into branches, and rendering.py writes them. The general converter emx-onnx-cgen 1.4 cannot do
this: it has no operator for trees, and its C for a ConvGRU took 33 KB of stack.
"""

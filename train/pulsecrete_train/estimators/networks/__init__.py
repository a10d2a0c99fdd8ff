"""Keras networks, written once for the TensorFlow and JAX backends."""

"""A model file for firmware and phones, and the check of what they answer. It needs no run."""

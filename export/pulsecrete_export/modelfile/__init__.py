"""What a model file holds around its estimator: the guard, the outputs and the metadata."""

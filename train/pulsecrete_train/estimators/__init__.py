"""The parts that recipes are built from, and what the other folders may ask of an estimator."""

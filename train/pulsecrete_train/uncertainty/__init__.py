"""The bounds and the site prior, from a recipe's errors on held-out studies."""

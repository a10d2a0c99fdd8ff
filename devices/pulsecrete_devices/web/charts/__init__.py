"""The geometry of the maps and plots that templates draw as SVG."""

"""Show a model and its evaluation as HTML: one file that works offline, or a notebook's cell."""

"""A skill's tests, as the files under evals/ hold them."""

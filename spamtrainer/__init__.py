"""A personal spam filter that you train by marking mail."""

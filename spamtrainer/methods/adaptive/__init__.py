"""The default method: an online linear classifier that learns from the messages it finds hard."""

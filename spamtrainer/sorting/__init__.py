"""Sorting mail on IMAP servers, and learning from what people do with it."""

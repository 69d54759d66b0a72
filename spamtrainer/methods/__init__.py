"""Tokenizers and scoring methods: arithmetic only, no I/O."""

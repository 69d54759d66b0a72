"""Reaching a mailbox: finding its server, signing in, and the commands that sorting needs."""

"""From bytes and files to messages."""

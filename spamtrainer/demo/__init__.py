"""A throw-away mailbox and home for trying the product out."""

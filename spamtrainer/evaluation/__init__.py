"""Testing methods on mail that they have not yet learnt, and measuring the result."""

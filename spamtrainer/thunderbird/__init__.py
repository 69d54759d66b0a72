"""The Python side of the Thunderbird add-on: its installer, and the host that makes every decision."""

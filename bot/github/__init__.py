"""The Action: events, publishing and comment commands."""

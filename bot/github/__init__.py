"""The Action: from an event to comments, a commit status and the records branch."""

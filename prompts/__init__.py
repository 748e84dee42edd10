"""One Markdown file per role, shipped as `bot.prompts`."""

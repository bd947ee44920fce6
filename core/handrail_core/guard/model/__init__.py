"""The machine as a command would leave it: files, repositories, and what is lost on the way."""

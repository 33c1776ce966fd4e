"""Comments and live chat, from tables and from the files that downloaders save."""

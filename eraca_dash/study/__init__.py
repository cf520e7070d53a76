"""What a study is, how users' tables are read, and the format on disk."""

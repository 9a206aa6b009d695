"""What a study is about: a table, a sampling design and a target."""

"""Redactionist: the tags, grammar, poemspace and metrics of erasure poems."""

"""The statistics behind the five questions, and the comparisons of groups and conditions."""

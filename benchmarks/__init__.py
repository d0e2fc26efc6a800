"""Speed against other tree learners, and agreement with them. See docs/benchmarks.md."""

"""From scores to a verdict: the tests that suit the design, and what they show."""

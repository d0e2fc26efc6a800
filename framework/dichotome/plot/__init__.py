"""Pictures, drawn with matplotlib alone and without pyplot."""

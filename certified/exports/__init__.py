"""A certificate in other forms: a page, a proof for Coq, and the metadata of other tools."""

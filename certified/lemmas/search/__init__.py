"""Looking for proofs and counterexamples. Nothing here is trusted: it only proposes them."""

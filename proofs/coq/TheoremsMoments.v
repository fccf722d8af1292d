(** * Every statement of StatementsMoments.v, with its proof *)

From Certified Require Export StatementsMoments.
From Certified Require Chernoff Moments.

Theorem chernoff_bound : chernoff_statement.
Proof. exact Chernoff.chernoff_valid. Qed.

Theorem gibbs_bound : gibbs_statement.
Proof. exact @Moments.gibbs_valid. Qed.

Theorem moment_bound : moment_statement.
Proof. exact @Moments.moment_valid. Qed.

(** * Means of a loss: Chernoff's bound, the Gibbs risk, [first-order] and [tandem]

    Definitions and statements only. Compare with docs/reference/formats/vote.md. *)

From Certified Require Export StatementsLedger.

(** The true mean of a loss in [0, 1] is at most kl⁺(its sample mean, ln(1/δ)/m). *)
Definition chernoff {X} (loss : X -> R) : event X := fun D δ S =>
  below_kl_upper (E D loss) (mean S loss) (ln (/ δ) / size S).
Definition chernoff_statement := forall X (D : distribution X) loss,
  is_loss D loss -> is_valid (chernoff loss) D.

(** [exact-moment]: the Gibbs risk of every posterior at once. *)
Definition gibbs {X H} (loss : H -> X -> R) P : event X := fun D δ S =>
  forall Q, is_posterior P Q ->
  below_kl_upper (risk D loss Q) (sample_risk loss Q S) ((KL Q P + ln (ξ (length S) / δ)) / size S).
Definition gibbs_statement := forall X H (D : distribution X) (loss : H -> X -> R) P,
  (forall h, is_loss D (loss h)) -> is_prior P -> is_valid (gibbs loss P) D.

(** [first-order] has the order 1, and [tandem] the order 2. *)
Definition moment {X H} order (margin : H -> X -> R) P : event X := fun D δ S =>
  forall Q η, is_posterior P Q -> η <= 1 ->
  below_kl_upper (true_error D margin Q η * ((1 - η) / 2) ^ order)
                 (mean S (fun x => ((1 - vote margin Q x) / 2) ^ order))
                 ((INR order * KL Q P + ln (ξ (length S) / δ)) / size S).
Definition moment_statement := forall X H (D : distribution X) order (margin : H -> X -> R) P,
  are_voters D margin -> is_prior P -> is_valid (moment order margin P) D.

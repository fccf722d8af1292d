(** * The margin theorems: LS Theorem 5, its (26), and their variants

    Definitions and statements only. Compare with "Margin theorems" in the certificate format. *)

From Certified Require Export Statements.

(** [Schapire] carries the number of voters, and [AveragingFixed] the N that was declared. *)
Inductive margin_theorem :=
  Schapire (voters : Z) | AveragingSqrt | Averaging | AveragingBinomial | AveragingFixed (N : Z).

Definition allowed_draws theorem N :=
  (1 <= N <= 2 ^ 20)%Z /\
  match theorem with AveragingFixed declared => N = declared | _ => True end.

(** The price of choosing N, j and θ after seeing the rows, as a divisor of δ. *)
Definition margin_options theorem N :=
  match theorem with AveragingFixed _ => N + 1 | _ => N * (N + 1) * (N + 1) end%Z.

Section MarginTheorems.
  Context {X H} (D : distribution X) (margin : H -> X -> R).

  (** A tie is an error. Only the last two theorems use the threshold j. *)
  Definition margin_bound theorem (P Q : weighted H) N j θ δ' S :=
    let error := true_error D margin Q 0 in
    let m := size S in
    let s := mean S (fun x => ⟦vote margin Q x <= θ⟧) in
    let e := exp (- INR N * (θ * θ) / 8) in
    let c := (INR N * KL Q P + ln (2 * m / δ')) / (m - 1) in
    match theorem with
    | Schapire voters => (forall h, In h (support Q) -> / IZR voters <= P h) -> (0 < voters)%Z ->
        error <= s + 2 * e + sqrt ((INR N * ln (IZR voters) + ln (/ δ')) / (2 * m))
    | AveragingSqrt => error <= s + 2 * e + sqrt (c / 2)
    | Averaging => below_kl_upper (error - e) (s + e) c
    | AveragingBinomial | AveragingFixed _ =>
        below_kl_upper (error - (1 - F j N (/ 2))) (s + F j N ((1 + θ) / 2)) c
    end.

  (** One event serves every posterior and witness. With one row it says nothing. *)
  Definition margin_theorem_holds theorem P δ S := forall Q N j θ,
    is_posterior P Q -> allowed_draws theorem N -> (0 <= j <= N)%Z -> 0 < θ <= 1 -> 1 < size S ->
    margin_bound theorem P Q (Z.to_nat N) (Z.to_nat j) θ (δ / IZR (margin_options theorem N)) S.

  Definition margin_theorems_statement := forall theorem P m δ,
    are_voters D margin -> is_prior P -> 0 < δ ->
    with_confidence D m δ (margin_theorem_holds theorem P δ).
End MarginTheorems.

(** * Models that saw their rows: candidates, selection, compression and disagreement

    Definitions and statements only. *)

From Certified Require Export StatementsLedger.

(** Each candidate has an event, at δ times its prior mass. The rows may then pick any. *)
Definition for_each {X H} (P : weighted H) (good : H -> event X) : event X := fun D δ S =>
  forall h, In h (support P) -> 0 < P h -> good h D (δ * P h) S.
Definition for_each_statement := forall X H (D : distribution X) (P : weighted H) good,
  is_prior P -> (forall h, is_valid (good h) D) -> is_valid (for_each P good) D.

(** The rows pick one of the models, which are counted from 0. *)
Definition selection {X} (models : Z) (good : Z -> event X) : event X := fun D δ S =>
  forall i, (0 <= i < models)%Z -> good i D (δ / IZR models) S.
Definition selection_statement := forall X (D : distribution X) models good,
  (forall i, is_valid (good i) D) -> is_valid (selection models good) D.

(** The rows pick a number of rounds. The limit [most] may be of any size, and costs nothing. *)
Definition stopping {X} (most : Z) (good : Z -> event X) : event X := fun D δ S =>
  forall r, (1 <= r <= most)%Z -> good r D (δ * (32 / ((IZR r + 31) * (IZR r + 32)))) S.
Definition stopping_statement := forall X (D : distribution X) most good,
  (forall r, is_valid (good r) D) -> is_valid (stopping most good) D.

(** The rows pick a string of n bits, from which a fixed decoder makes the model. *)
Definition compression {X} (most : Z) (good : list bool -> event X) : event X := fun D δ S =>
  forall bits, let n := Z.of_nat (length bits) in (1 <= n <= most)%Z ->
  good bits D (δ * / (IZR n * (IZR n + 1)) / 2 ^ length bits) S.
Definition compression_statement := forall X (D : distribution X) most good,
  (forall bits, is_valid (good bits) D) -> is_valid (compression most good) D.

(** ** The bound by disagreement

    The two samples are the first m rows of one, and the rest. *)
Definition first {X} (m : Z) (S : list X) := firstn (Z.to_nat m) S.
Definition after {X} (m : Z) (S : list X) := skipn (Z.to_nat m) S.

(** What is asked of the later rows may depend on the first in any way. *)
Definition followed_by {X} m (good : list X -> Prop) (later : list X -> list X -> Prop) S :=
  good (first m S) /\ later (first m S) (after m S).
Definition followed_by_statement := forall X (D : distribution X) m n δ δ' good later,
  with_confidence D (Z.to_nat m) δ good -> (forall S, with_confidence D n δ' (later S)) ->
  with_confidence D (Z.to_nat m + n) (δ + δ') (followed_by m good later).

(** A model errs only where another errs or the two differ. *)
Definition disagreement_statement :=
  forall X Class (D : distribution X) (label old new : X -> Class),
  Pr D (fun x => new x <> label x)
  <= Pr D (fun x => old x <> label x) + Pr D (fun x => new x <> old x).

(** * The ledger: how events share δ, and how an event applies to some of the rows

    Definitions and statements only. Compare with "ledger" in docs/reference/formats/vote.md. *)

From Coq Require String.
From Certified Require Export Statements.
Export String.StringSyntax.
Delimit Scope string_scope with string.
Notation name := String.string.

Definition holds (P : Prop) : bool := if ClassicalDedekindReals.sig_not_dec P then true else false.
(** The members of a list that have the property A, in their order. *)
Definition among {X} (A : X -> Prop) (S : list X) := filter (fun x => holds (A x)) S.
Definition Pr {X} (D : distribution X) (A : X -> Prop) := E D (fun x => ⟦A x⟧).

(** An event says which samples are good, for each distribution and each δ. *)
Definition event X := distribution X -> R -> list X -> Prop.
Definition is_valid {X} (good : event X) D :=
  forall m δ, (0 < m)%nat -> 0 < δ -> with_confidence D m δ (good D δ).

(** Events whose shares add up to at most 1 hold together. *)
Definition ledger_statement :=
  forall X Line (D : distribution X) m δ (lines : list Line) share good,
  0 <= δ -> sum lines share <= 1 ->
  (forall i, In i lines -> with_confidence D m (δ * share i) (good i)) ->
  with_confidence D m δ (fun S => forall i, In i lines -> good i S).

(** ** Some of the rows

    D' is the distribution of a row given A. If A has probability 0, then any D' is. *)
Definition is_given {X} (D : distribution X) (A : X -> Prop) (D' : distribution X) :=
  forall f, (forall x, 0 <= f x <= 1) -> E D (fun x => ⟦A x⟧ * f x) = Pr D A * E D' f.
Definition given_exists_statement := forall X (D : distribution X) A,
  measurable D (fun x => ⟦A x⟧) ->
  exists D', is_given D A D' /\ forall f, measurable D f -> measurable D' f.

(** [key] takes its values in a finite list, which may be of any length. *)
Definition ranges_over {X K} (key : X -> K) (keys : list K) :=
  NoDup keys /\ forall x, In (key x) keys.

(** An event holds on the rows in A, however many they turn out to be. Its δ may depend on the
    keys of all the rows, such as their classes, if the rows in A all have the same key. *)
Definition subsets_statement :=
  forall X K Line (D : distribution X) (key : X -> K) keys m δ (lines : list Line)
    (A : Line -> X -> Prop) given (good : Line -> event X) (own : list K -> Line -> R),
  ranges_over key keys ->
  (forall i, In i lines -> is_given D (A i) (given i) /\ is_valid (good i) (given i) /\
                           exists k, forall x, A i x -> key x = k) ->
  (forall ks, (forall i, In i lines -> 0 <= own ks i) /\ sum lines (own ks) <= δ) ->
  with_confidence D m δ (fun S => forall i, In i lines ->
    0 < own (map key S) i -> among (A i) S <> [] ->
    good i (given i) (own (map key S) i) (among (A i) S)).

(** ** Intervals and [per_class] *)

Definition both_sides {X} (upper lower : event X) : event X :=
  fun D δ S => upper D (δ / 2) S /\ lower D (δ / 2) S.
(** In the place of a side that Coq does not cover. *)
Definition unclaimed {X} : event X := fun _ _ _ => True.
Definition both_sides_statement := forall X (upper lower : event X) D,
  is_valid upper D -> is_valid lower D -> is_valid (both_sides upper lower) D.

(** The values that [key] takes in the sample. *)
Definition found {X K} (key : X -> K) (keys : list K) S := among (fun k => In k (map key S)) keys.
Definition of_class {X K} (label : X -> K) c := among (fun x => label x = c).
Definition are_classes {X K} D (label : X -> K) classes (given : K -> distribution X) :=
  ranges_over label classes /\ forall c, is_given D (fun x => label x = c) (given c).

(** All rows have half of δ, and the classes that occur in the sample share the other half. *)
Definition per_class {X K} (label : X -> K) classes given (good : event X) : event X :=
  fun D δ S => good D (δ / 2) S /\ forall c, In c (found label classes S) ->
    good (given c) (δ / 2 / size (found label classes S)) (of_class label c S).
Definition per_class_statement := forall X K D (label : X -> K) classes given (good : event X),
  are_classes D label classes given -> is_valid good D -> (forall c, is_valid good (given c)) ->
  is_valid (per_class label classes given good) D.

(** ** The binomial bound as an event. Its lower side is its upper side for the other rows. *)

Definition binomial {X} (hit : X -> Prop) : event X := fun D => test_set_bound_holds D hit.
Definition binomial_lower {X} (hit : X -> Prop) := binomial (fun x => ~ hit x).
(** The sample has m rows, of which k are hits. *)
Definition has_count {X} (S : list X) (hit : X -> Prop) (m k : Z) :=
  size S = IZR m /\ ∑ x ∈ S, ⟦hit x⟧ = IZR k.
Definition binomial_statement := forall X (hit : X -> Prop) D,
  is_valid (binomial hit) D /\ is_valid (binomial_lower hit) D.

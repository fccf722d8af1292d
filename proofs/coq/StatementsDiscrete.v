(** * Discrete distributions, and priors on infinitely many voters

    Definitions and statements only.

    A [distribution] need only be finitely additive. That does not allow a limit of events, or a
    change in the order of two integrals. Both are proved for distributions that live on a countable
    set, as does every distribution of rows that files can hold. *)

From Certified Require Export Statements StatementsMargins StatementsClasses.

Definition is_discrete {X} (D : distribution X) :=
  forall ε, 0 < ε -> exists l, NoDup l /\ E D (fun x => ⟦~ In x l⟧) <= ε.

(** Masses on any set of voters that sum to at most 1, and their part on a finite set. *)
Definition is_countable_prior {H} (mass : H -> R) :=
  (forall h, 0 <= mass h) /\ forall l, NoDup l -> sum l mass <= 1.
Definition restricted {H} (mass : H -> R) (l : list H) := {| support := l; weight := mass |}.

(** A theorem for every finite prior holds for all finite sets of voters at once, at the same δ,
    if it says more about a larger set. So the voters may be picked after seeing the rows. *)
Definition countable_prior_statement :=
  forall X H (D : distribution X) (mass : H -> R) (good : weighted H -> list X -> Prop) m δ,
  is_discrete D -> is_countable_prior mass ->
  (forall P, is_prior P -> with_confidence D m δ (good P)) ->
  (forall l l' S, incl l l' -> good (restricted mass l') S -> good (restricted mass l) S) ->
  with_confidence D m δ (fun S => forall l, NoDup l -> good (restricted mass l) S).

(** The vote theorems are of that kind. *)
Definition countable_votes_statement := forall X H (D : distribution X) (mass : H -> R) m δ,
  is_discrete D -> is_countable_prior mass -> (0 < m)%nat -> 0 < δ ->
  let for_all_sets (good : weighted H -> R -> list X -> Prop) :=
    with_confidence D m δ (fun S => forall l, NoDup l -> good (restricted mass l) δ S) in
  (forall margin, are_voters D margin -> for_all_sets (whole_menu_holds D margin)) /\
  (forall margin theorem, are_voters D margin ->
     for_all_sets (margin_theorem_holds D margin theorem)) /\
  (forall C label share, are_class_voters D C label share ->
     for_all_sets (many_classes_hold D C label share)).

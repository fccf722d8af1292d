(** * The out-of-bag theorem

    Definitions and statements only. Compare with "out-of-bag" in docs/reference/formats/model.md. *)

From Certified Require Export StatementsDiscrete.

(** The members of a list at the positions that are kept. *)
Fixpoint kept {X} (keep : nat -> bool) (l : list X) :=
  match l with
  | [] => []
  | x :: l => (if keep 0%nat then [x] else []) ++ kept (fun i => keep (1 + i)%nat) l
  end.

(** [drew h i] says whether voter h drew row i. The draws do not look at the rows, so the theorem
    takes them as fixed, with any other random choices of the learner. [margin S h x] is the margin
    2p_h(y) - 1 on the row x of the voter h that grows from the sample S. *)
Section Bags.
  Context {X H} (D : distribution X) (drew : H -> nat -> bool) (margin : list X -> H -> X -> R).

  (** A voter depends only on the rows that it drew. *)
  Definition are_bagged := (forall S, are_voters D (margin S)) /\ forall h S S',
    (forall i, drew h i = true -> nth_error S i = nth_error S' i) -> margin S h = margin S' h.

  (** The order is 1 for "first-order" and 2 for "tandem". So g is a voter, or a pair of them. *)
  Definition left_by (g : list H) (S : list X) :=
    kept (fun i => forallb (fun h => negb (drew h i)) g) S.
  Definition leaves_rows (P : weighted H) order S n :=
    forall g, In g (tuples (support P) order) -> (n <= length (left_by g S))%nat.
  Definition bag_loss (Q : weighted H) order S := average (power Q order) (fun g =>
    mean (left_by g S) (fun x => product (fun h => (1 - margin S h x) / 2) g)).

  Definition bag_bound_holds P order n δ S := leaves_rows P order S n ->
    forall Q η, is_posterior P Q -> -1 <= η <= 1 ->
    below_kl_upper (true_error D (margin S) Q η * ((1 - η) / 2) ^ order) (bag_loss Q order S)
                   ((INR order * KL Q P + ln (ξ n / δ)) / INR n).

  Definition out_of_bag_statement := forall P order n m δ,
    is_discrete D -> are_bagged -> is_prior P -> (0 < n)%nat -> 0 < δ ->
    with_confidence D m δ (bag_bound_holds P order n δ).

  (** A certificate's two entries. Their counts of rows depend on the draws alone. *)
  Definition both_orders_hold P (n1 n2 : positive) δ S :=
    bag_bound_holds P 1 (Pos.to_nat n1) (δ / 2) S /\ bag_bound_holds P 2 (Pos.to_nat n2) (δ / 2) S.
  Definition has_bag_loss P Q order S (n : positive) (q : rational) :=
    leaves_rows P order S (Pos.to_nat n) /\ bag_loss Q order S <= Q2R q.
End Bags.

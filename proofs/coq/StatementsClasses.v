(** * The sharp bound with many classes, and from below

    Definitions and statements only. Compare with "sharp" in the certificate format. *)

From Certified Require Export Statements.

(** ** Many classes

    The classes are 0, …, C - 1: all that could ever occur, in the table or not.
    [share h x c] is voter h's probability p_h(c) on the row x. A hard voter gives 0 or 1. *)
Section Classes.
  Context {X H} (D : distribution X) (C : nat) (label : X -> nat) (share : H -> X -> nat -> R).

  Definition are_class_voters :=
    (forall x, label x < C)%nat /\ (forall c, measurable D (fun x => ⟦label x = c⟧)) /\
    (forall h c, measurable D (fun x => share h x c)) /\
    (forall h x c, 0 <= share h x c) /\ forall h x, ∑ c ∈ seq 0 C, share h x c = 1.

  (** W_c, and the lead W_y - W_c of a row over a class. *)
  Definition class_weight Q x c := average Q (fun h => share h x c).
  Definition lead Q '(x, c) := class_weight Q x (label x) - class_weight Q x c.
  (** The vote errs if its lead over some other class is at most the slack η. *)
  Definition class_error Q η :=
    E D (fun x => ⟦exists c, (c < C)%nat /\ c <> label x /\ lead Q (x, c) <= η⟧).

  (** The margin 2W_y - 1 is never above a lead. So every bound on [true_error] holds for any
      number of classes. *)
  Definition class_margin h x := 2 * share h x (label x) - 1.
  Definition class_margin_statement := are_class_voters -> are_voters D class_margin /\
    forall Q η, is_posterior Q Q -> class_error Q η <= true_error D class_margin Q η.

  (** The table lists two or more classes, among them all that its voters name on these rows. *)
  Definition lists_classes (listed : list nat) (Q : weighted H) (rows : list X) :=
    NoDup listed /\ (2 <= length listed)%nat /\ incl listed (seq 0 C) /\
    forall x h c, In x rows -> In h (support Q) -> (c < C)%nat -> 0 < share h x c -> In c listed.
  (** Each row, with each listed class but its label. *)
  Definition rivals listed (rows : list X) :=
    flat_map (fun x => map (pair x) (remove Nat.eq_dec (label x) listed)) rows.

  (** The rows may be split in any way into [wrong] and [others]. With all rows in [wrong] this is
      the formula for two classes, so the table may also decide which formula applies. *)
  Definition many_classes_hold P δ S := forall Q N j kind η listed wrong others,
    is_posterior P Q -> In (N, j, kind) menu -> -1 <= η <= 1 ->
    Permutation S (wrong ++ others) -> lists_classes listed Q others ->
    let loss t := F (Z.to_nat j) (Z.to_nat N) ((1 + t) / 2) in
    below_kl_upper (class_error Q η * loss η)
      ((∑ x ∈ wrong, loss (vote class_margin Q x) + ∑ r ∈ rivals listed others, loss (lead Q r))
       / size S)
      ((cost P Q (Z.to_nat N) kind + ln (ξ (length S) / (δ / 1368))) / size S).

  Definition many_classes_statement := forall P m δ,
    are_class_voters -> is_prior P -> (0 < m)%nat -> 0 < δ ->
    with_confidence D m δ (many_classes_hold P δ).

  (** The format's histograms [wrong] and [leads] are those of the sample S. *)
  Definition has_class_histograms Q (S : list X) wrong leads := exists listed wrong_rows others,
    Permutation S (wrong_rows ++ others) /\ lists_classes listed Q others /\
    has_histogram wrong_rows (vote class_margin Q) wrong /\
    has_histogram (rivals listed others) (lead Q) leads.
End Classes.

(** ** From below, for two classes *)

(** The margins t are at most the upper ends of the bins, which fill these (bin, count) pairs. *)
Definition has_histogram_above {X} (S : list X) (t : X -> R) (histogram : list (Z * Z)) :=
  exists bins, Forall2 (fun x b => t x <= (IZR b + 1) / 16384) S bins /\
    Permutation bins (flat_map (fun bc => repeat (fst bc) (Z.to_nat (snd bc))) histogram).

(** The sharp bound for the negated margins. It bounds from below the chance of a row that the
    vote gets wrong by more than the slack, which is an error however ties are broken. *)
Definition menu_holds_below {X H} (D : distribution X) (margin : H -> X -> R) :=
  whole_menu_holds D (fun h x => - margin h x).
Definition sharp_lower_statement := forall X H (D : distribution X) (margin : H -> X -> R) P m δ,
  are_voters D margin -> is_prior P -> (0 < m)%nat -> 0 < δ ->
  with_confidence D m δ (menu_holds_below D margin P δ) /\
  forall S Q N j kind η, menu_holds_below D margin P δ S ->
    is_posterior P Q -> In (N, j, kind) menu -> -1 <= η <= 1 ->
    let loss t := F (Z.to_nat j) (Z.to_nat N) ((1 + t) / 2) in
    below_kl_upper ((1 - E D (fun x => ⟦vote margin Q x < - η⟧)) * loss η)
      (mean S (fun x => loss (- vote margin Q x)))
      ((cost P Q (Z.to_nat N) kind + ln (ξ (length S) / (δ / 1368))) / size S).

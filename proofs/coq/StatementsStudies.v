(** * Studies

    Definitions and statements only. Compare with docs/reference/formats/study.md. *)

From Certified Require Export StatementsLedger.

Inductive side := Lower | Upper.
(** "B bounds v on this side." *)
Definition bounds s (B v : R) := match s with Lower => B <= v | Upper => v <= B end.
Definition mirrored s (v : R) := match s with Lower => 1 - v | Upper => v end.

(** ** The value of a row *)

Definition ε := 5 / 10000000000.
(** A value in [0, 1], and its steps out of 20000, which are rounded toward each side up to ε. *)
Record loss X := {
  exactly : X -> R;
  steps : side -> X -> Z;
  in_range : forall s x, 0 <= exactly x <= 1 /\ 0 <= IZR (steps s x) <= 20000;
  is_rounded : forall x,
    IZR (steps Lower x) / 20000 - ε <= exactly x <= IZR (steps Upper x) / 20000 + ε }.
Arguments exactly {X}.
Arguments steps {X}.
Inductive value X := Hit (hit : X -> Prop) | Loss (l : loss X).
Arguments Hit {X}.
Arguments Loss {X}.

(** "On these rows and at this δ, the theorem gives B." It is [binomial] for a hit, and [chernoff]
    for a loss. *)
Definition gives {X} (v : value X) s δ (rows : list X) B :=
  let B := mirrored s B in
  0 <= B <= 1 /\ (B = 1 \/ 0 < δ /\ rows <> [] /\
  match v with
  | Hit hit => exists k, ∑ x ∈ rows, mirrored s ⟦hit x⟧ = INR k /\ F k (length rows) B <= δ
  | Loss l => forall p,
      below_kl_upper p (mean rows (fun x => mirrored s (IZR (steps l s x) / 20000)))
                       (ln (/ δ) / size rows) -> p <= B - ε
  end).

(** The true mean among the rows in A. If A has probability 0 there is none, and that of all rows
    stands in. Almost surely no row is then in A, and only the trivial bounds are given. *)
Definition mean_given {X} (D : distribution X) (A : X -> Prop) f :=
  if holds (Pr D A = 0) then E D f else E D (fun x => ⟦A x⟧ * f x) / Pr D A.
Definition true_mean {X} (D : distribution X) A (v : value X) :=
  mean_given D A (match v with Hit hit => fun x => ⟦hit x⟧ | Loss l => exactly l end).

(** ** Metrics, from their parts *)

Inductive formula := Mean | F1 | Precision (π : rational) | Npv (π : rational).
(** Where the quotient is 0/0, it is the trivial bound of the side. *)
Definition at_prevalence s π u v :=
  let whole := π * u + (1 - π) * (1 - v) in
  if holds (whole = 0) then mirrored s 1 else π * u / whole.
Definition combined formula s (parts : list R) :=
  let u := nth 0 parts 0 in let v := nth 1 parts 0 in
  match formula with
  | Mean => mean parts (fun p => p)
  | F1 => 2 * u / (1 + u)
  | Precision π => at_prevalence s (Q2R π) u v
  | Npv π => at_prevalence s (1 - Q2R π) v u
  end.

(** ** Claims *)

(** A claim's groups, or its parts, are listed beforehand or are found in the rows. *)
Inductive listing X := Listed (listed : list name) | Found (key : X -> option name).
Arguments Listed {X}.
Arguments Found {X}.
Definition found_where {X} (selected : X -> Prop) (key : X -> name) :=
  Found (fun x => if holds (selected x) then Some (key x) else None).

Record claim X := {
  groups : listing X;
  parts : listing X;
  counts : name -> name -> X -> Prop;  (* whether a row counts for this group and part *)
  value_of : name -> name -> value X;
  metric : formula;
  low : rational;                      (* the range is from [low] to [low + width] *)
  width : rational;
  gap : bool;
  sides : list side;
  goals : list (side * rational);
  share : rational }.
Arguments groups {X}. Arguments parts {X}. Arguments counts {X}. Arguments value_of {X}.
Arguments metric {X}. Arguments low {X}. Arguments width {X}. Arguments gap {X}.
Arguments sides {X}. Arguments goals {X}. Arguments share {X}.

Definition is_proper {X} (c : claim X) := 0 <= Q2R (width c) /\ 0 <= Q2R (share c) /\
  match metric c with Precision π | Npv π => 0 <= Q2R π <= 1 | _ => True end.

Section Study.
  (** [names] lists every name that could be found, in the order of code points. *)
  Context {X} (D : distribution X) (names : list name).

  Definition members (l : listing X) S :=
    match l with
    | Listed listed => listed
    | Found key => among (fun n => In (Some n) (map key S)) names
    end.
  Definition is_in (l : listing X) n x :=
    match l with Listed _ => True | Found key => key x = Some n end.
  Definition counted (c : claim X) g p x :=
    is_in (groups c) g x /\ is_in (parts c) p x /\ counts c g p x.

  Definition scaled (c : claim X) S s (part : name -> R) :=
    Q2R (low c) + Q2R (width c) * combined (metric c) s (map part (members (parts c) S)).
  Definition true_metric c S g :=
    scaled c S Lower (fun p => true_mean D (counted c g p) (value_of c g p)).

  (** "B truly bounds, on the side s, the metric of the group g, or else the gap." *)
  Definition is_true_of c S s g B :=
    let group g := In g (members (groups c) S) in
    match gap c, s with
    | false, _ => bounds s B (true_metric c S g)
    | true, Upper => forall g h, group g -> group h -> g <> h ->
        true_metric c S g - true_metric c S h <= B
    | true, Lower => B <= 0 \/ exists g h, group g /\ group h /\
        B <= true_metric c S g - true_metric c S h
    end.

  (** "The events of the group g, which share δ, give B." This reads the sample alone. *)
  Definition group_gives c S δ s g B := let ps := members (parts c) S in
    exists part, bounds s B (scaled c S s part) /\ forall p, In p ps ->
      gives (value_of c g p) s (δ / size ps) (among (counted c g p) S) (part p).

  (** "The events give the result B", if each side of each group has δ. *)
  Definition is_shown c S δ s g B :=
    let group g := In g (members (groups c) S) in let so := group_gives c S δ in
    match gap c, s with
    | false, _ => group g /\ so s g B
    | true, Upper => forall g h, group g -> group h -> g <> h ->
        exists U L, so Upper g U /\ so Lower h L /\ U - L <= B
    | true, Lower => B <= 0 \/ exists g h L U,
        group g /\ group h /\ so Lower g L /\ so Upper h U /\ B <= L - U
    end.

  (** What each side of each group gets of the claim's δ. *)
  Definition group_δ (c : claim X) S (groups_share : bool) δ :=
    δ / size (sides c) / (if gap c then 2 else 1) /
      (if groups_share then size (members (groups c) S) else 1).

  (** ** [all-bounds]: whatever result the events give is true *)

  Definition all_bounds (claims : list (claim X)) δ S :=
    forall c s g B, In c claims -> In s (sides c) ->
    is_shown c S (group_δ c S true (δ * Q2R (share c))) s g B -> is_true_of c S s g B.
  Definition all_bounds_statement := forall claims m δ, 0 <= δ ->
    Forall is_proper claims -> ∑ c ∈ claims, Q2R (share c) <= 1 ->
    with_confidence D m δ (all_bounds claims δ).

  (** ** [all-goals]: if every goal passes, then every goal is truly met *)

  Definition passes c δ S :=
    forall s goal g, In (s, goal) (goals c) -> In g (members (groups c) S) ->
    let groups_share := match s with Lower => gap c | Upper => false end in
    is_shown c S (group_δ c S groups_share δ) s g (Q2R goal).
  Definition is_met c S := forall s goal g, In (s, goal) (goals c) -> In g (members (groups c) S) ->
    is_true_of c S s g (Q2R goal).

  Definition key_of (l : listing X) := match l with Listed _ => None | Found key => Some key end.
  Definition search_of c := (key_of (groups c), key_of (parts c)).
  Definition all_search keys := Forall (fun c => is_proper c /\ search_of c = keys).

  (** Claims that do not search have the whole of δ, and the searches share it. *)
  Definition all_goals fixed (searches : list (list (claim X))) δ S :=
    (forall c, In c fixed -> passes c δ S) ->
    (forall c, In c (concat searches) -> passes c (δ / size searches) S) ->
    forall c, In c (fixed ++ concat searches) -> is_met c S.
  Definition all_goals_statement := forall fixed searches m δ, 0 <= δ ->
    all_search (None, None) fixed ->
    Forall (fun claims => exists keys, all_search keys claims) searches ->
    with_confidence D m δ (all_goals fixed searches δ).

  (** ** What a certificate holds of a claim *)

  Record line := Line {
    line_group : name; line_part : name; line_side : side;
    line_rows : Z; line_total : Z; line_bound : rational }.
  (** For each side of the claim: the lines that serve it, and a result for each group. *)
  Record finding := Finding { about : side; lines : list line; results : list (name * rational) }.
  Record report := Report {
    found_groups : list name; found_parts : list name; findings : list finding }.

  (** The sample has the report's groups and parts, and each line's rows and its hits or steps. *)
  Definition has_report c S r :=
    members (groups c) S = found_groups r /\ members (parts c) S = found_parts r /\
    forall f l, In f (findings r) -> In l (lines f) ->
    let sample := among (counted c (line_group l) (line_part l)) S in
    size sample = IZR (line_rows l) /\ IZR (line_total l) = ∑ x ∈ sample,
      match value_of c (line_group l) (line_part l) with
      | Hit hit => ⟦hit x⟧ | Loss v => IZR (steps v (line_side l) x)
      end.
  Definition results_are_true c S r := forall f g B, In f (findings r) -> In (g, B) (results f) ->
    is_true_of c S (about f) g (Q2R B).
  Definition has_reports claims S := Forall2 (fun c => has_report c S) claims.
  Definition all_results_are_true claims S := Forall2 (fun c => results_are_true c S) claims.
End Study.

(** What a study reads of a row, for one model. With [unit], a "row" is a unit.
    The last three are numbered by the claim, or by its search, and are used only for losses. *)
Record table X := {
  is_positive : X -> Prop;
  is_flagged : X -> Prop;
  is_correct : X -> Prop;
  label_of : X -> name;
  column : name -> X -> name;
  loss_of : Z -> name -> name -> loss X;
  unit_counts : Z -> name -> name -> X -> Prop;
  unit_group : Z -> X -> option name }.
Arguments is_positive {X}. Arguments is_flagged {X}. Arguments is_correct {X}.
Arguments label_of {X}. Arguments column {X}. Arguments loss_of {X}.
Arguments unit_counts {X}. Arguments unit_group {X}.

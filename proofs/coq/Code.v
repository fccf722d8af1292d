(** * The masses of the code prior sum to at most 1

    By induction, so do those of the trees of each height, and any finite set is among them. *)

From Coq Require Import Bool ZifyBool Qreals.
From Certified Require Export CodeSplits Discrete.
Open Scope R_scope.
Opaque up_to.

Section Trees.
  Variables d C : Z.

  Lemma node_factors_pos r kind n : forall first, 0 < product Q2R (node_factors d C r kind first n).
  Proof.
    intros. apply product_pos. apply Forall_forall. revert first.
    induction n as [|? ? t a ? b ?]; intros first; cbn [node_factors]; rewrite ?Forall_app;
      repeat (apply Forall_cons || split); auto using one_in_pos; try (destruct first; lra).
    rewrite Q2R_plus. pose proof (test_share_pos r t). pose proof (indicator_share_is t). lra.
  Qed.

  Lemma factors_pos t : 0 < product Q2R (factors d C t).
  Proof.
    destruct t as [r kind root]. cbn [factors product].
    apply Rmult_lt_0_compat, Rmult_lt_0_compat, node_factors_pos; [destruct r; lra|].
    destruct kind; [lra | apply one_in_pos].
  Qed.

  Fixpoint nodes r kind (levels : nat) : list node :=
    match levels with
    | O => []
    | S levels =>
        map (fun i => Leaf (lowest kind + i)) (up_to (highest C kind - lowest kind + 1)) ++
        flat_map (fun feature => flat_map (fun missing => flat_map (fun t => flat_map (fun a =>
          map (Split feature missing t a) (nodes r kind levels)) (nodes r kind levels))
          (tests r)) [Left; Right]) (up_to d)
    end.

  Lemma height_nonneg n : (0 <= height n)%Z.
  Proof. induction n; cbn [height]; lia. Qed.

  Lemma in_nodes r kind levels : forall n, is_node d C r kind n = true ->
    (height n < Z.of_nat levels)%Z -> In n (nodes r kind levels).
  Proof.
    induction levels as [|levels IH]; intros n; [pose proof (height_nonneg n); lia|].
    cbn [nodes]. destruct n as [v|feature missing t a b]; cbn [is_node height]; unfold within.
    - intros. apply in_or_app. left. apply in_map_iff. exists (v - lowest kind)%Z. rewrite in_up_to.
      split; [f_equal|]; lia.
    - intros [[[? ?%in_tests]%andb_prop ?]%andb_prop ?]%andb_prop ?. apply in_or_app. right.
      apply in_flat_map. exists feature. split; [apply in_up_to; lia|].
      apply in_flat_map. exists missing. split; [destruct missing; simpl; auto|].
      apply in_flat_map. exists t. split; [easy|].
      apply in_flat_map. exists a. split; [|apply in_map]; apply IH; lia.
  Qed.

  Hypotheses (features : (0 < d)%Z) (classes : (0 < C)%Z).

  Lemma sum_nodes r kind levels : (lowest kind <= highest C kind)%Z -> forall first,
    ∑ n ∈ nodes r kind levels, product Q2R (node_factors d C r kind first n) <= 1.
  Proof.
    intros values. induction levels as [|levels IH]; intros first; [simpl; lra|]. cbn [nodes].
    specialize (IH false). set (mass n := product Q2R (node_factors d C r kind false n)) in IH.
    assert (0 <= sum (nodes r kind levels) mass)
      by (apply sum_nonneg; left; apply node_factors_pos).
    set (splits := if first then 3 / 4 else 1 / 3).
    assert (0 <= splits) by (destruct first; cbv [splits]; lra).
    pose proof (IZR_lt _ _ features). rewrite sum_app. replace 1 with (1 - splits + splits) by ring.
    apply Rplus_le_compat.
    - rewrite sum_map. cbn [node_factors product]. set (count := (_ + 1)%Z).
      assert (0 < IZR count) by (apply IZR_lt; lia).
      rewrite sum_const, size_up_to, one_in_real by lia. right.
      destruct first; cbv [splits Q2R]; simpl; field; lra.
    - rewrite sum_flat_map. replace splits with (IZR d * (splits / IZR d)) by (field; lra).
      apply sum_up_to_le; [lia|]. intros feature _. rewrite sum_flat_map.
      set (each := splits / (2 * IZR d)). assert (0 <= each) by (unfold each; positive).
      apply Rle_trans with (∑ _ ∈ [Left; Right], each * 1); [|right; simpl; unfold each; field;
        lra].
      apply sum_le. intros missing _. rewrite sum_flat_map.
      eapply Rle_trans; [|apply Rmult_le_compat_l, (sum_tests r); easy]. rewrite <- sum_scale.
      apply sum_le. intros t _. set (factor := each * _).
      assert (0 <= factor).
      { pose proof (test_share_pos r t). pose proof (indicator_share_is t). unfold factor. nra. }
      rewrite sum_flat_map,
        (sum_ext _ _ (fun a => factor * sum (nodes r kind levels) mass * mass a)).
      { rewrite sum_scale, Rmult_assoc. rewrite <- (Rmult_1_r factor) at 2.
        apply Rmult_le_compat_l; [easy | nra]. }
      intros a _. rewrite sum_map, Rmult_assoc, (Rmult_comm _ (mass a)), <- !sum_scale.
      apply sum_ext. intros b _. cbn [node_factors]. rewrite !product_app. cbn [product].
      rewrite Q2R_plus, one_in_real, mult_IZR by lia. unfold factor, each, splits, mass.
      destruct first; unfold Q2R at 1; cbn [QArith_base.Qnum QArith_base.Qden]; field; lra.
  Qed.

  Definition trees levels := flat_map (fun r => flat_map (fun kind =>
    map (Tree r kind) (nodes r kind levels))
    (Votes :: flat_map (fun c => map (Scores c) (up_to 16)) (up_to C))) [Float32; Float64;
      Float64Flush].

  Lemma in_trees levels r kind root : is_description d C (Tree r kind root) = true ->
    (height root < Z.of_nat levels)%Z -> In (Tree r kind root) (trees levels).
  Proof.
    intros [? allowed]%andb_prop ?. apply in_flat_map. exists r. split; [destruct r; simpl; auto|].
    apply in_flat_map. exists kind. split; [|now apply in_map, in_nodes].
    destruct kind as [|c b]; [now left | right]. unfold within in allowed.
    apply in_flat_map. exists c. split; [|apply in_map]; apply in_up_to; lia.
  Qed.

  Lemma sum_trees levels : ∑ t ∈ trees levels, product Q2R (factors d C t) <= 1.
  Proof.
    unfold trees. rewrite sum_flat_map. pose proof (IZR_lt _ _ classes).
    apply Rle_trans with (∑ r ∈ [Float32; Float64; Float64Flush],
      match r with Float32 => 3 / 4 | _ => 1 / 8 end); [|simpl; lra].
    apply sum_le. intros r _. set (share := match r with Float32 => 3 / 4 | _ => 1 / 8 end).
    assert (one_kind : forall kind, (lowest kind <= highest C kind)%Z ->
      ∑ t ∈ map (Tree r kind) (nodes r kind levels), product Q2R (factors d C t)
      <= share * match kind with Votes => 3 / 4 | _ => / (64 * IZR C) end).
    { intros kind values. rewrite sum_map. cbn [factors product]. rewrite !sum_scale.
      pose proof (sum_nodes r kind levels values true). assert (0 < / (64 * IZR C)) by positive.
      set (total := sum _ _) in *. unfold share.
      destruct r, kind; rewrite ?one_in_real, ?mult_IZR by lia; unfold Q2R; simpl; nra. }
    rewrite sum_flat_map. cbn [sum]. rewrite sum_flat_map.
    replace share with (share * (3 / 4) + IZR C * (16 * (share * / (64 * IZR C)))) by (field; lra).
    apply Rplus_le_compat; [apply (one_kind Votes); simpl; lia|].
    apply sum_up_to_le; [lia|]. intros c _. rewrite sum_map. apply sum_up_to_le; [easy|].
    intros b ?. apply (one_kind (Scores c b)). simpl. lia.
  Qed.

  Lemma code_mass_range t : 0 <= code_mass d C t <= product Q2R (factors d C t).
  Proof. pose proof (factors_pos t). unfold code_mass. destruct is_description; lra. Qed.

  Lemma code_is_countable_prior : is_countable_prior (code_mass d C).
  Proof.
    split; [apply code_mass_range|]. intros l distinct.
    assert (exists levels, forall r kind root, In (Tree r kind root) l ->
    height root < Z.of_nat levels)%Z
      as [levels low].
    { clear. induction l as [|[r' kind' top] l [levels IH]]; [now exists 0%nat|].
      exists (S levels + Z.to_nat (height top))%nat. intros r kind root [[= _ _ ->] | ?%IH]; lia. }
    eapply Rle_trans, (sum_trees levels).
    apply Rle_trans with (∑ t ∈ filter (is_description d C) l, product Q2R (factors d C t)).
    { clear. unfold code_mass.
      induction l; cbn [filter sum]; [|destruct is_description; cbn [sum]]; lra. }
    apply sum_incl; [now apply NoDup_filter | | left; apply factors_pos].
    intros [r kind root] [?%low ?]%filter_In. now apply in_trees.
  Qed.

  Lemma code_prior_exists : exists P, is_code_prior d C P.
  Proof.
    unfold is_code_prior, can_occur. generalize 5000000%Z. intros most.
    destruct (without_repeats (trees (S (Z.to_nat most)))) as (l & distinct & all).
    destruct code_is_countable_prior. exists (restricted (code_mass d C) l).
    split; [repeat split; simpl; auto|]. intros [r kind root] [? ?]%andb_prop. split; [|easy].
    apply all, in_trees; [easy | lia].
  Qed.
End Trees.

(** * Sums over the integers 0, …, n - 1 *)

From Certified Require Export Sums.

Definition up_to (n : Z) := map Z.of_nat (seq 0 (Z.to_nat n)).

Lemma in_up_to n k : In k (up_to n) <-> (0 <= k < n)%Z.
Proof.
  unfold up_to. rewrite in_map_iff. split; [intros (i & <- & ?%in_seq); lia|].
  exists (Z.to_nat k). rewrite in_seq. lia.
Qed.

Lemma size_up_to n : (0 <= n)%Z -> size (up_to n) = IZR n.
Proof. intros. unfold size, up_to. now rewrite map_length, seq_length, INR_IZR_INZ, Z2Nat.id. Qed.

Lemma telescoping n : ∑ k ∈ up_to n, / ((IZR k + 1) * (IZR k + 2)) <= 1.
Proof.
  unfold up_to. rewrite sum_map. generalize (Z.to_nat n). clear. intros n.
  replace (sum _ _) with (1 - / (INR n + 1)).
  { pose proof (pos_INR n). assert (0 < / (INR n + 1)) by positive. lra. }
  induction n as [|n IH]; [simpl; field|]. rewrite sum_last, <- IH, S_INR, <- INR_IZR_INZ.
  pose proof (pos_INR n). field. lra.
Qed.

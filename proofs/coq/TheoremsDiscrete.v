(** * Every statement of StatementsDiscrete.v, with its proof *)

From Certified Require Export StatementsDiscrete.
From Certified Require Import Discrete Margins Classes.

Theorem countable_prior : countable_prior_statement.
Proof. exact Discrete.countable_prior. Qed.

Theorem countable_votes : countable_votes_statement.
Proof.
  intros X H D mass m δ discrete prior rows ? for_all_sets. unfold for_all_sets. repeat split.
  - intros margin ?. apply (countable_prior X H D mass (fun P => whole_menu_holds D margin P δ));
      [easy | easy | intros; now apply whole_menu|].
    intros l l' S more good Q N j kind ?%(posterior_of_more _ _ _ _ more). now apply good.
  - intros margin theorem ?.
    apply (countable_prior X H D mass (fun P => margin_theorem_holds D margin theorem P δ));
      [easy | easy | intros; now apply margin_theorems|].
    intros l l' S more good Q N j θ ?%(posterior_of_more _ _ _ _ more). now apply good.
  - intros C label share ?.
    apply (countable_prior X H D mass (fun P => many_classes_hold D C label share P δ));
      [easy | easy | intros; now apply many_classes|].
    intros l l' S more good Q N j kind η listed wrong others ?%(posterior_of_more _ _ _ _ more).
    now apply good.
Qed.

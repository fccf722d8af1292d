(** * Every statement of StatementsClasses.v, with its proof *)

From Certified Require Export StatementsClasses.
From Certified Require Classes SharpBelow.

Theorem margin_covers_classes {X H} (D : distribution X) C label (share : H -> X -> nat -> R) :
  class_margin_statement D C label share.
Proof. intros voters. now apply Classes.class_margin_bounds. Qed.

Theorem many_classes {X H} (D : distribution X) C label (share : H -> X -> nat -> R) :
  many_classes_statement D C label share.
Proof. intros P m δ voters. now apply Classes.many_classes. Qed.

Theorem sharp_lower : sharp_lower_statement.
Proof. exact SharpBelow.sharp_lower. Qed.

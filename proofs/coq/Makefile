# `make` checks every proof in this folder, and then that they rest only on axioms.txt.

COQC = coqc -q -w -ambiguous-paths -Q . Certified
SOURCES = $(filter-out Audit.v,$(wildcard *.v))
AUDITED = $(wildcard Theorems*.v Examples*.v Certificate.v)

.PHONY: check clean
.DELETE_ON_ERROR:

check: $(SOURCES:.v=.vo) Audit.vo
	@awk 'NR == FNR { allowed[$$1]; next } \
	  /^[^ ]/ && $$0 != "Axioms:" && !($$1 in allowed) { print "not in axioms.txt: " $$0; bad = 1 } \
	  END { exit bad }' axioms.txt assumptions.out
	@echo "Proved, with no assumption beyond axioms.txt."

%.vo: %.v
	$(COQC) $<

# Has Coq list what every Theorem and Example of the audited files assumes.
Audit.v: $(AUDITED:.v=.vo)
	@awk 'BEGIN { print "From Certified Require $(AUDITED:.v=).\nDefinition audited :=" } \
	  $$1 == "Theorem" || $$1 == "Example" { \
	    print "  let _ := @" substr(FILENAME, 1, length(FILENAME) - 1) $$2 " in" } \
	  END { print "  tt.\nRedirect \"assumptions\" Print Assumptions audited." }' $(AUDITED) > $@

clean:
	rm -f *.vo *.vok *.vos *.glob .*.aux .*.cache .depends Audit.v assumptions.out

.depends: $(SOURCES)
	@command -v coqdep > /dev/null || { echo "Coq is needed. On Debian:" \
	  "apt-get install coq libcoq-interval libcoq-coquelicot" >&2; exit 1; }
	coqdep -Q . Certified $^ > $@

ifneq ($(MAKECMDGOALS),clean)
include .depends
endif

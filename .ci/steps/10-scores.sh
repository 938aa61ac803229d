# Scores against recorded answers, where the reference data lies beside the checkout.
[ -d ../shared ] || exit 0
score() { python3 ../shared/tools/score.py "$@"; }
data=../shared/data

score mutants $data/mutants/network.jsonl.gz
score mutants $data/mutants/other.jsonl.gz
score forms $data/forms
score cases $data/cases
score connectivity $data/connectivity
score connectivity $data/connectivity-admin
# One recorded refusal, of a Pod with a token volume, needs the ServiceAccount admission plugin turned off.
score corpus $data/corpus --at-least 0.98

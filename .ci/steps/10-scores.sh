# Scores against recorded answers of the real server, where the reference data lies beside the checkout.
[ -d ../shared ] || exit 0
score() { python3 ../shared/tools/score.py "$@"; }
data=../shared/data

score mutants $data/mutants/network.jsonl.gz
score forms $data/forms

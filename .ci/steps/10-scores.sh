# Scores against recorded answers, where the reference data lies beside the checkout.
if [ ! -d ../shared ]; then
  echo "No score was run: there is no reference data in ../shared."
  exit 0
fi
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

score cases $data/cases-faults
score cases $data/cases-gitops
score cases $data/cases-mistakes

# One of them builds an overlay with the real Kustomize.
. .ci/lib.sh
conda_env renderers kustomize=5.8.1 kubernetes-helm=4.2.0
for script in ../shared/faults/*.sh; do
  bash "$script"
done

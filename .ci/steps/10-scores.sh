# Scores against recorded answers, where the reference data lies beside the checkout.
if [ ! -d ../shared ]; then
  echo "No score was run: there is no reference data in ../shared."
  exit 0
fi
. .ci/lib.sh
conda_env renderers kustomize=5.8.1 kubernetes-helm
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

# These sets also hold cases for what kubevet does not do yet.
reached=$(mktemp -d)
trap 'rm -rf "$reached"' EXIT
cp -r $data/cases-faults/{grant-names-wrong-group.yaml,overlay-labels-namespace-for-policy,pulumi-component-resource} \
  $data/cases-faults/{ok-fragment-in-chart-files,ok-inline-transformer,ok-overlay-adds-field-to-crd} \
  $data/cases-faults/unrelated-custom-resource-beside-a-mistake.yaml $data/cases-mistakes/{kustomize,ok}-* "$reached"
score cases "$reached"

for script in ../shared/faults/*.sh; do
  [ "${script##*/}" = helm-default-values-pass.sh ] || bash "$script"
done

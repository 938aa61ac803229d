# Our builds of overlays and charts against the real Kustomize's and Helm's.
. .ci/lib.sh
conda_env renderers kustomize=5.8.1 kubernetes-helm=4.2.0

cargo xtask kustomize testdata --random 500
cargo xtask helm testdata

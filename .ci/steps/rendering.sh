# The tests that run Helm, and our builds of overlays against the real Kustomize's.
. .ci/lib.sh
conda_env renderers kustomize=5.8.1 kubernetes-helm

cargo test --test cli projects:: -- --ignored
cargo xtask kustomize testdata --random 1000

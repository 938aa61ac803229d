# The tests that run Kustomize and Helm.
. .ci/lib.sh
conda_env renderers kustomize kubernetes-helm

cargo test --test cli projects:: -- --ignored

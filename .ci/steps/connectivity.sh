# Connectivity on overlays, charts and git history, and the page in a browser.
. .ci/lib.sh
conda_env renderers kustomize kubernetes-helm
apt_install chromium git

cargo test --test cli connectivity:: -- --ignored

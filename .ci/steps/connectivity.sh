# Connectivity on overlays, charts and git history, and the page in a browser.
. .ci/lib.sh
conda_env connectivity kustomize kubernetes-helm
apt_install chromium git

cargo test --test cli connectivity:: -- --ignored

[ -d ../shared ] || exit 0
for cases in connectivity connectivity-admin; do
  python3 ../shared/tools/score.py connectivity "../shared/data/$cases"
done

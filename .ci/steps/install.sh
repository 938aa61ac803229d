# Every way to install kubevet, and every hook, outside the checkout. Only what is committed takes part.
. .ci/lib.sh
conda_env install python pip pre-commit maturin
checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# The builds share their dependencies and are not optimised: it is the packaging that is on trial.
export CARGO_TARGET_DIR="$checkout/target/install" PRE_COMMIT_HOME="$scratch/pre-commit"
export CARGO_PROFILE_RELEASE_OPT_LEVEL=0 CARGO_PROFILE_RELEASE_LTO=false CARGO_PROFILE_RELEASE_CODEGEN_UNITS=16
cd "$scratch"
git clone --quiet "$checkout" source

policy() {
  cat << YAML
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: db}
spec:
  podSelector: {}
  ingress:
  - from: [{ipBlock: {cidr: 10.0.0.0/16, except: [$1]}}]
    ports: [{protocol: $2, port: 5432}]
YAML
}

# fails_with TEXT COMMAND...: the command must exit 1 and print the text.
fails_with() {
  local text=$1 code=0
  shift
  "$@" > "$scratch/output" 2>&1 || code=$?
  [ "$code" = 1 ] && grep -qF -- "$text" "$scratch/output" && return
  cat "$scratch/output"
  echo "expected exit 1 and '$text' from: $*" >&2
  return 1
}

policy 10.9.0.0/24 TCP > bad.yaml

(cd source && cargo package --quiet --locked --no-verify --package kubevet)
version=$(sed -n 's/^version = "\(.*\)"/\1/p' source/Cargo.toml)
tar -xzf "$CARGO_TARGET_DIR/package/kubevet-$version.crate"
cargo install --quiet --locked --path "kubevet-$version" --root from-package
fails_with except-outside-cidr from-package/bin/kubevet bad.yaml

cargo install --quiet --locked --git "file://$scratch/source" --root from-git kubevet
fails_with except-outside-cidr from-git/bin/kubevet bad.yaml

(cd source && maturin build --quiet --release --out ../wheels)
python -m venv from-wheel
from-wheel/bin/pip install --quiet --no-index wheels/*.whl
fails_with except-outside-cidr from-wheel/bin/kubevet bad.yaml

git init --quiet project
cd project
git config user.name ci
git config user.email ci@example.com
stage() { policy "$1" "$2" > ./-policy.yaml && git add --all; }
use_hook() {
  echo "repos: [{repo: $scratch/source, rev: $(git -C ../source rev-parse HEAD), hooks: [{id: $1}]}]" > .pre-commit-config.yaml
}
pre-commit install

for suffix in "" -system; do
  [ -z "$suffix" ] || PATH="$scratch/from-git/bin:$PATH"
  use_hook "kubevet$suffix"
  stage 10.9.0.0/24 TCP
  fails_with except-outside-cidr git commit --message bad
  stage 10.0.1.0/24 TCP
  git commit --quiet --message good

  use_hook "kubevet-fix$suffix"
  stage 10.0.2.0/24 tcp
  fails_with "files were modified" git commit --message fixable
  policy 10.0.2.0/24 TCP | diff - ./-policy.yaml
  git commit --quiet --all --message fixed
done

class() { echo "{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: a}, handler: $1}" > class.yaml && git add --all; }
class one
git commit --quiet --message created
class two
fails_with immutable-field git commit --message updated
class one

stage 10.9.0.0/24 TCP
fails_with except-outside-cidr pre-commit try-repo ../source kubevet-system
git commit --quiet --no-verify --message "left broken"
echo 'kubernetes-version: "1.34"' > .kubevet.yaml
git add .kubevet.yaml
fails_with except-outside-cidr git commit --message "only the config"

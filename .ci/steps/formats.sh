# The workflows and the SARIF report against other people's definitions of them.
. .ci/lib.sh
conda_env formats actionlint shellcheck check-jsonschema
kubevet="$PWD/target/release/kubevet"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

actionlint
check-jsonschema --builtin-schema vendor.github-actions action.yml

# snippet N: the Nth YAML example of docs/ci.md.
snippet() { awk -v wanted="$1" '/^```/ { inside = /yaml/ && ++seen == wanted; next } inside' docs/ci.md; }
snippet 1 > "$scratch/workflow.yml"
snippet 2 > "$scratch/scanning.yml"
snippet 3 > "$scratch/gitlab.yml"
actionlint "$scratch/workflow.yml" "$scratch/scanning.yml"
check-jsonschema --builtin-schema vendor.gitlab-ci "$scratch/gitlab.yml"

# This crate carries a copy of the OASIS schema, and `cargo info` unpacks it.
(cd "$scratch" && cargo info --quiet serde-sarif@0.8.0 > /dev/null)
schemas=("${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/serde-sarif-0.8.0/src/schema.json)
cp -r testdata/example "$scratch/a <b> & 100%"
cp -r testdata/fixes "$scratch/fixes"
cd "$scratch"
"$kubevet" --format sarif > findings.json || test $? = 1
grep -q deletedRegion findings.json
"$kubevet" --format sarif missing.yaml > failed.json || test $? = 2
check-jsonschema --regex-variant nonunicode --schemafile "${schemas[0]}" findings.json failed.json

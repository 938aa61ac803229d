# Compares kubevet with a real API server on custom resources, CRDs, admission policies and the packs.
. .ci/lib.sh
conda_env server kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd openssl

# The few misses are refusals that kubevet does not predict, such as that of a namespace that does not exist.
compare() { cargo xtask conformance --seed 1 "$@"; }
compare --count 1500 --at-least 0.99 --crds testdata/custom/crds testdata/custom/objects
compare --count 1000 --at-least 0.99 testdata/custom/crds
compare --count 1500 --at-least 0.98 --policies testdata/policies/house.yaml testdata/policies/objects.yaml
compare --count 1000 --policies rules/packs testdata/policies/packs.yaml

# With the catalogue alone, only a wrong type is an error. What counts here is that no error is false.
if [ -d ../shared ]; then
  compare --count 1000 --at-least 0.2 --server-crds ../shared/data/crds/gateway-api.yaml testdata/catalogue
fi

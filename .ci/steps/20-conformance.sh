# Compares kubevet with a real API server, on mutants of the bases and on the cases that the tests use.
. .ci/lib.sh
conda_env server kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd openssl

cargo xtask conformance --seed 1 --count 10000 testdata/bases
cargo xtask conformance --count 0 testdata/kinds

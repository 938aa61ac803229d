# The libyaml wrapper is the only unsafe code. The unit tests use the system allocator, which valgrind can follow.
. .ci/lib.sh
apt_install valgrind

runner="target.'cfg(all())'.runner = ['valgrind', '--quiet', '--error-exitcode=1', '--leak-check=full', '--errors-for-leak-kinds=definite,indirect', '--show-leak-kinds=definite,indirect']"
cargo test --workspace --lib --config "$runner" -- yaml::tests --skip generated

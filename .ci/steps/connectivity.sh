# Connectivity on git history, and the page in a browser.
. .ci/lib.sh
apt_install chromium git

cargo test --test cli connectivity:: -- --ignored

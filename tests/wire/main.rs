//! Black-box tests of the daemon: the real binary and real git, over stdio.

#[path = "../support/mod.rs"]
mod support;

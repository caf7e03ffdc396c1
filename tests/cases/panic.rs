// SPDX-License-Identifier: GPL-2.0-or-later
// A Rust panic runs destructors on its way to catch_unwind.
// build: rustc -O --crate-name prog $SRC -o $OUT
// fixed: compiler level link symbols
// calls: prog::main >> prog::outer 3
// calls: prog::outer > prog::inner 3
// calls: prog::outer >> prog::cleanup 3
// calls: prog::main > prog::after 3
// depth: 60
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
static SINK: AtomicUsize = AtomicUsize::new(0);
struct Guard;
impl Drop for Guard { fn drop(&mut self) { cleanup(); } }
#[inline(never)] fn cleanup() { SINK.fetch_add(1, SeqCst); }
#[inline(never)] fn after() { SINK.fetch_add(2, SeqCst); }
#[inline(never)] fn inner() { if SINK.load(SeqCst) < 100 { panic!("on purpose"); } }
#[inline(never)] fn outer() { let _guard = Guard; inner(); }
fn main() {
    std::panic::set_hook(Box::new(|_| ()));
    for _ in 0..3 {
        assert!(std::panic::catch_unwind(|| outer()).is_err());
        after();
    }
}

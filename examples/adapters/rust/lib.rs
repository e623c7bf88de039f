//! The `backtrace` crate.
//!
//!     cargo build --release
//!     framecheck check target/release/libadapter.so --frames plain
use std::ffi::c_void;

#[no_mangle]
#[allow(non_upper_case_globals)]
pub static framecheck_traits: [u8; 20] = *b"needs-unwind-tables\0";

/// # Safety
/// `out` has room for `count` addresses.
#[no_mangle]
pub unsafe extern "C" fn framecheck_capture(
    out: *mut *mut c_void,
    mut skip: usize,
    count: usize,
) -> usize {
    // How many frames the crate adds depends on inlining, so the answer starts after this one.
    let mut is_outside = false;
    let mut written = 0;
    // The crate's lock is not for signal handlers, and its unwinder on Linux needs none.
    backtrace::trace_unsynchronized(|frame| {
        if !is_outside {
            is_outside = frame.symbol_address() == framecheck_capture as *mut c_void;
        } else if skip > 0 {
            skip -= 1;
        } else if written < count {
            out.add(written).write(frame.ip());
            written += 1;
        }
        written < count
    });
    written
}

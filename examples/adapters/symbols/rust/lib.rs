//! The names and lines of the `backtrace` crate, which Rust's own backtraces use too.
//!
//!     cargo build --release
//!     framecheck check target/release/libsymbols.so --built-with 'gcc O2'
use std::ffi::{c_char, c_void, CString};
use std::os::unix::ffi::OsStrExt;
use std::sync::Mutex;

#[repr(C)]
pub struct Source {
    function: *const c_char,
    file: *const c_char,
    line: u32,
}

/// They must live until the next call.
static STRINGS: Mutex<Vec<CString>> = Mutex::new(Vec::new());

fn keep(strings: &mut Vec<CString>, bytes: Option<&[u8]>) -> *const c_char {
    match bytes.and_then(|bytes| CString::new(bytes).ok()) {
        Some(string) => {
            strings.push(string);
            strings[strings.len() - 1].as_ptr()
        }
        None => std::ptr::null(),
    }
}

/// # Safety
/// `out` has room for `room` frames.
#[no_mangle]
pub unsafe extern "C" fn framecheck_symbolize(
    return_address: *mut c_void,
    out: *mut Source,
    room: usize,
) -> usize {
    let mut strings = STRINGS.lock().unwrap();
    strings.clear();
    let mut written = 0;
    // The crate steps back into the call by itself.
    backtrace::resolve(return_address, |symbol| {
        if written < room {
            let file = symbol.filename().map(|path| path.as_os_str().as_bytes());
            out.add(written).write(Source {
                function: keep(&mut strings, symbol.name().map(|name| name.as_bytes())),
                file: keep(&mut strings, file),
                line: symbol.lineno().unwrap_or(0),
            });
            written += 1;
        }
    });
    written
}

//! Lets a program that Windows knows as a window print in the terminal that started it.

#[cfg(windows)]
#[expect(unsafe_code, reason = "the standard library has no call for this")]
pub fn join_parent() {
    use windows_sys::Win32::System::Console::{ATTACH_PARENT_PROCESS, AttachConsole};
    // SAFETY: it takes no pointer. With no terminal it fails, and streams that were redirected stay so.
    unsafe { AttachConsole(ATTACH_PARENT_PROCESS) };
}

#[cfg(not(windows))]
pub fn join_parent() {}

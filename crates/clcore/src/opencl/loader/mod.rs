//! The OpenCL loader library, found at first use on Linux and linked in the usual way elsewhere.

#[cfg(dynamic_loader)]
mod forward;
#[cfg(dynamic_loader)]
mod symbols;

#[cfg(dynamic_loader)]
pub(crate) use forward::{open, original_code};

/// An address inside the loader, which is linked and so always there.
#[cfg(not(dynamic_loader))]
pub(crate) fn open() -> crate::Result<*const std::ffi::c_void> {
    Ok(ocl::ffi::clGetPlatformIDs as *const std::ffi::c_void)
}

/// A linked loader's codes arrive unchanged.
#[cfg(not(dynamic_loader))]
pub(crate) fn original_code(code: i32) -> i32 {
    code
}

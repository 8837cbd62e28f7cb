//! The OpenCL loader library, opened at first use, or without that feature linked as usual.

#[cfg(dynamic_loader)]
mod forward;
#[cfg(dynamic_loader)]
mod library;
#[cfg(dynamic_loader)]
mod symbols;

#[cfg(dynamic_loader)]
pub(crate) use {forward::original_code, library::open};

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

//! The OpenCL loader library, opened at first use, or without that feature linked as usual.
//!
//! `ocl` links `-lOpenCL`. Left at that, a tool would not build without OpenCL's development package,
//! nor print its help without the loader. So `build.rs` writes an empty library of that name, and
//! `symbols` defines every `cl*` function as a forwarder, which finds the real one at its first call.
//! On Linux it looks first among the libraries already loaded, so that a preloaded driver works.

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
